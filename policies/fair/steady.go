package fair

import "github.com/planstep/planstep/cluster"

// steadyShares tells the engine each leaf's guarantee: its share if every queue were active (Hadoop:
// FSParentQueue.recomputeSteadyShares). Every type is divided, whatever the policies, so that the tables compare with
// those of other schedulers and a plan has vcores to book.
type steadyShares struct {
	*runContext
	tree   *queueTree
	stakes stakes // scratch
}

// publish works them out, if the cluster or the queues have changed.
func (s *steadyShares) publish() {
	if s.tree.steadyStale {
		s.tree.steadyStale = false
		s.divide(s.tree.root, s.calc.total)
	}
}

func (s *steadyShares) divide(q *Queue, steady cluster.Resources) {
	q.steady = steady
	switch {
	case !q.isParent():
		s.engine.SetGuarantee(q.Queue, steady)
		return
	case q.Spec().Reservable: // its plan says what each leaf is due
		return
	}
	var rates rates
	for t := range s.calc.types {
		s.stakes = s.stakes[:0]
		for _, child := range q.children {
			s.stakes = s.stakes.with(child.stake(t))
		}
		rates[t] = s.stakes.rate(steady[t])
	}
	for _, child := range q.children {
		var due cluster.Resources
		for t := range s.calc.types {
			due[t] = min(child.stake(t).at(rates[t]), steady[t])
		}
		s.divide(child, due)
	}
}
