package fair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/internal/placement"
	"github.com/planstep/planstep/sim"
)

func checkRules(rules []placement.Rule) error {
	for i, rule := range rules[:max(len(rules)-1, 0)] {
		if rule.Rule == "reject" && rule.User+rule.Group+rule.Application == "" {
			return fault.Under(fault.New("no rule after reject is ever tried; put it last"), "placement", i)
		}
	}
	return placement.Check(rules, "placement")
}

// A router finds the leaf of a job (Hadoop: PlacementManager.placeApplication). The rules are tried in order. Each
// proposes a path, which stands if that queue is declared or the rule may create it. The job is rejected if no proposal
// stands, or if the first that does is no leaf and cannot become one.
type router struct{ tree *queueTree }

// route returns a job's leaf, or the reason to reject it. With neither, the engine reports an unknown queue.
func (p router) route(j *sim.Job) (leaf *sim.Queue, refusal string) {
	if len(p.tree.options.Placement) == 0 {
		if named := p.tree.engine.FindQueue(j.NamedQueue()); named != nil {
			return accept(QueueOf(named))
		}
		return nil, ""
	}
	path, refusal := placement.Fair.Place(p.tree.engine.Engine, p.tree.options.Placement, j, p)
	if path != "" {
		return p.reach(path)
	} else if refusal == "" {
		refusal = fmt.Sprintf("no placement rule takes a job of user %q for queue %q", j.User(), j.NamedQueue())
	}
	return nil, refusal
}

// Target takes any path if the rule may create it, and else a declared one.
func (p router) Target(name string, create bool) string {
	if create || p.Has(name) {
		return fromRoot(name)
	}
	return ""
}

// Parent is like Target, but takes no leaf.
func (p router) Parent(name string, create bool) string {
	if p.isLeaf(fromRoot(name)) {
		return ""
	}
	return p.Target(name, create)
}

// Has reports whether a queue is declared (Hadoop: FSPlacementRule.configuredQueue).
func (p router) Has(name string) bool {
	q := p.tree.engine.Queue(fromRoot(name))
	return q != nil && QueueOf(q).declared
}

func fromRoot(path string) string {
	if path == "root" || strings.HasPrefix(path, "root.") {
		return path
	}
	return "root." + path
}

func (p router) isLeaf(path string) bool {
	q := p.tree.engine.Queue(path)
	return q != nil && !QueueOf(q).void && !QueueOf(q).isParent()
}

// reach returns the leaf at a path from root. It makes the queues on the way that are missing (Hadoop:
// QueueManager.createQueue).
func (p router) reach(path string) (leaf *sim.Queue, refusal string) {
	if known := p.tree.engine.Queue(path); known != nil {
		return accept(QueueOf(known))
	}
	names, short := strings.Split(path, "."), strings.TrimPrefix(path, "root.")
	if slices.Contains(names, "") {
		return nil, fmt.Sprintf("queue %q has an empty part in its path", short)
	}
	if len(names) > cluster.MaxQueueDepth+1 {
		return nil, fmt.Sprintf("its queue would lie more than %d levels deep", cluster.MaxQueueDepth)
	}
	q := p.tree.root
	for i := 1; i < len(names); i++ {
		next := p.tree.engine.Queue(strings.Join(names[:i+1], "."))
		switch {
		case q.void:
			return accept(q)
		case next != nil:
			q = QueueOf(next)
		case !q.isParent() || q.Spec().Reservable:
			return nil, fmt.Sprintf("queue %q would lie below the leaf %q", short, q.Path())
		case len(p.tree.leaves) >= cluster.MaxQueues:
			return nil, fmt.Sprintf("queue %q would be one more than the %d that a run can have", short, cluster.MaxQueues)
		default:
			spec := cluster.Queue{Name: names[i], FairSettings: cluster.FairSettings{Parent: i < len(names)-1}}
			q = p.tree.add(p.tree.engine.AddQueue(q.Queue, spec))
			p.tree.steadyStale = true
		}
	}
	return accept(q)
}

// accept returns the queue if jobs may name it.
func accept(q *Queue) (leaf *sim.Queue, refusal string) {
	switch {
	case q.void:
		return nil, fmt.Sprintf("queue %q does not exist, as %s", q.Path(), whyVoid(q))
	case q.isParent() && !q.Spec().Reservable:
		return nil, fmt.Sprintf("queue %q is not a leaf", q.Path())
	}
	return q.Queue, ""
}
