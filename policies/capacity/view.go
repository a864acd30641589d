package capacity

import (
	"iter"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A View is all that preemption may know of the scheduler. It changes nothing, but for [View.Refresh],
// [Queue.UpdateOrder], [Share.ServeLast] and [Share.SetResumesFast]. What it returns by pointer is the scheduler's.
type View struct{ t *tree }

// View returns the view of a scheduler that has started.
func (s *Scheduler) View() View { return View{&s.tree} }

// Calculator returns the scheduler's arithmetic.
func (v View) Calculator() *calc.Calculator { return &v.t.calc }

// Quirks reports whether Hadoop is copied where it surprises.
func (v View) Quirks() bool { return v.t.Quirks }

// Tables returns those that decide Hadoop's hash orders, or without quirks nil.
func (v View) Tables() *hashorder.Tables { return v.t.tables }

// Changes returns a number that rises with every change of use, demand, admission or guarantees.
func (v View) Changes() int { return v.t.changes }

// HasJobs reports whether any job is in a queue.
func (v View) HasJobs() bool { return v.t.jobs > 0 }

// Refresh precedes a round. It brings up to date the guarantees, and the order of the jobs that may lose containers.
func (v View) Refresh() {
	v.t.refresh()
	if v.t.Quirks {
		v.t.takeCalls()
		v.t.root.needLimits(len(v.t.partitions))
	}
	for _, q := range v.t.fairQueues {
		if !q.shielded {
			q.order.updateKeys(v.t)
		}
	}
}

// AnyPastMaximum reports whether a queue uses more than its maximum, as it may after nodes have left.
func (v View) AnyPastMaximum() bool {
	isPast := func(sh *share) bool { return !v.t.calc.Fits(&sh.used, &sh.maximum) }
	for i := range v.t.partitions {
		if isPast(v.t.partitions[i].root) {
			return true
		}
	}
	return slices.ContainsFunc(v.t.capped, isPast)
}

// AnyShielded reports whether some queue is shielded from preemption.
func (v View) AnyShielded() bool { return v.t.anyShielded }

// Root returns the top of the tree.
func (v View) Root() Queue { return Queue{v.t.root} }

// A Queue is a queue of the view.
type Queue struct{ q *queue }

// Source returns the engine's queue.
func (q Queue) Source() *sim.Queue { return q.q.Queue }

// IsLeaf reports whether it has no children.
func (q Queue) IsLeaf() bool { return q.q.isLeaf() }

// Children yields the children in order of declaration, but for the leaves without jobs.
func (q Queue) Children() iter.Seq[Queue] {
	return func(yield func(Queue) bool) {
		for _, child := range q.q.children {
			if (child.jobs > 0 || !child.isLeaf()) && !yield(Queue{child}) {
				return
			}
		}
	}
}

// Shielded reports whether nothing may be taken from it.
func (q Queue) Shielded() bool { return q.q.shielded }

// ShieldedWithin reports whether its jobs may not take from each other.
func (q Queue) ShieldedWithin() bool { return q.q.shieldedWithin }

// ByPriority reports whether its children's priorities count.
func (q Queue) ByPriority() bool { return q.q.byPriority }

// IsFair reports whether its jobs are in a fair order.
func (q Queue) IsFair() bool { return q.q.order.fair }

// OrdersByUse reports whether a grant may change the order of its jobs.
func (q Queue) OrdersByUse() bool { return q.q.order.readsUse() }

// UpdateOrder follows such grants.
func (q Queue) UpdateOrder() { q.q.order.updateKeys(q.q.tree) }

// AppendAdmitted appends a leaf's admitted jobs in the order of serving.
func (q Queue) AppendAdmitted(jobs []*sim.Job) []*sim.Job {
	for _, a := range q.q.order.admitted.Items() {
		jobs = append(jobs, a.Job)
	}
	return jobs
}

// In returns the queue in the partition with an id.
func (q Queue) In(partition int) Share { return Share{&q.q.shares[partition]} }

// A Share is a queue in one partition.
type Share struct{ sh *share }

// Queue returns whose share it is.
func (s Share) Queue() Queue { return Queue{s.sh.queue} }

// Used returns what its containers and its holds add up to.
func (s Share) Used() *cluster.Resources { return &s.sh.used }

// Reserved returns what its holds add up to.
func (s Share) Reserved() *cluster.Resources { return &s.sh.reserved }

// Guarantee returns what it is entitled to.
func (s Share) Guarantee() *cluster.Resources { return &s.sh.guarantee }

// Maximum returns the most that it may use.
func (s Share) Maximum() *cluster.Resources { return &s.sh.maximum }

// Fraction returns its guarantee as a part of the partition.
func (s Share) Fraction() float64 { return s.sh.fraction }

// Load returns how much of its guarantee it uses or, if it has none, of the partition.
func (s Share) Load() float64 { return s.sh.load() }

// UseScale returns the scale on which its use is judged: in Hadoop the cluster's, and otherwise the partition's.
func (s Share) UseScale() calc.Scale { return s.sh.useScale() }

// Wants reports whether a job below it asks for containers, or wants suspended ones resumed.
func (s Share) Wants() bool { return s.sh.wanting > 0 }

// WantingChildren yields the children for which Wants is true.
func (s Share) WantingChildren() iter.Seq[Share] {
	return func(yield func(Share) bool) {
		for _, child := range s.sh.wantingChildren() {
			if !yield(Share{child}) {
				return
			}
		}
	}
}

// Asked returns all that a leaf's admitted jobs ask for.
func (s Share) Asked() *cluster.Resources { return &s.sh.demand.asked }

// Demand returns the part of Asked that user limits allow, with and without what nodes are held for.
func (s Share) Demand() (gross, net cluster.Resources) { return demandOf(s.sh) }

// Masters returns the sum of a leaf's admitted masters, and their limit as a fraction of its guarantee.
func (s Share) Masters() (admitted cluster.Resources, limit float64) {
	return s.sh.masters.admitted, s.sh.masters.fraction.value
}

// A Job is a runnable job as seen in one partition.
type Job struct {
	*sim.Job
	Priority int     // as cut to max_priority
	FairKey  float64 // its place in a fair order
	Asked    cluster.Resources
}

// Jobs returns a leaf's admitted and waiting jobs, in no particular order.
func (s Share) Jobs() (jobs []Job) {
	add := func(a *app) heartbeat.Next {
		jobs = append(jobs, Job{a.Job, a.priority, a.fairKey, a.asked(s.sh.partition.id)})
		return heartbeat.NextItem
	}
	leaf := s.sh.queue
	for _, a := range leaf.order.admitted.Items() {
		add(a)
	}
	for i := range leaf.shares {
		leaf.shares[i].masters.waiting.Walk(add)
	}
	return jobs
}

// A User is one with a runnable job, as seen in one partition.
type User struct {
	Name          string
	Used, Masters cluster.Resources
	Limit         cluster.Resources // if all users of the leaf were active
}

// Users returns those of a leaf.
func (s Share) Users() (users []User) {
	var present []*user
	var weights float64
	for _, u := range s.sh.queue.users.all {
		if u.runnableJobs() > 0 {
			present = append(present, u)
		}
		if u.runnableJobs() > 0 || u.known && s.sh.tree.Quirks {
			weights += u.weight.value
		}
	}
	for _, u := range present {
		part := &u.parts[s.sh.partition.id]
		users = append(users, User{u.name, part.used, part.masters, s.sh.userLimit.amongAll(u, weights)})
	}
	return users
}

// ServeLast keeps a leaf that is being preempted from taking the room back in this step.
func (s Share) ServeLast() { s.sh.tree.serveLast(s.sh) }

// ResumesFast reports whether a leaf's suspended containers resume without passing up any chance.
func (s Share) ResumesFast() bool { return s.sh.resumesFast }

// SetResumesFast sets that.
func (s Share) SetResumesFast(fast bool) { s.sh.resumesFast = fast }
