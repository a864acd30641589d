package capacity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/internal/placement"
	"github.com/planstep/planstep/sim"
)

// route returns a job's queue, or why it has none. With neither, the engine looks for the queue that the job names
// (Hadoop: CapacityScheduler.getOrCreateQueueFromPlacementContext).
func route(t *tree, j *sim.Job) (leaf *sim.Queue, refusal string) {
	path, refusal := mappedPath(t, j)
	mapped := path != ""
	if !mapped && refusal == "" {
		path, refusal = namedPath(t, j.NamedQueue())
	}
	if path == "" {
		return nil, refusal
	}
	q, refusal := t.reach(path)
	switch {
	case q == nil:
		return nil, refusal
	case q.Spec().OnDemand != nil:
		return nil, fmt.Sprintf("queue %q is not a leaf", q.Path())
	case !mapped && q.template != nil && q.parent.isManaged():
		return nil, fmt.Sprintf("queue %q takes jobs only by a mapping, as its parent is managed", q.Path())
	}
	return q.Queue, ""
}

// mappedPath returns the leaf that the mappings give a job, or why there is none. With neither, the job goes where it
// asks to (Hadoop: CSMappingPlacementRule.getPlacementForApp).
func mappedPath(t *tree, j *sim.Job) (path, refusal string) {
	if len(t.Mappings) == 0 || j.NamedQueue() != "default" && !t.MappingsOverride {
		return "", ""
	}
	dialect := placement.Capacity
	dialect.StrictNames = t.StrictNames
	return dialect.Place(t.engine.Engine, t.Mappings, j, mappedQueues{t})
}

// namedPath returns the path of the queue that a job names, which may be yet to make; or why there is none. It returns
// neither where the engine can tell.
func namedPath(t *tree, name string) (path, refusal string) {
	if !t.StrictNames && !t.makesQueues {
		return "", ""
	}
	several := t.engine.CountQueuesNamed(name) > 1
	switch q := t.engine.FindQueue(name); {
	case several && t.StrictNames:
		return "", fmt.Sprintf("several queues have the name %q; give its path from the root, as in root.%[1]s", name)
	case !t.makesQueues:
		return "", ""
	case q != nil:
		return pathFromRoot(q), ""
	case several || t.StrictNames && !strings.Contains(name, "."):
		return "", ""
	}
	return "root." + strings.TrimPrefix(name, "root."), ""
}

func pathFromRoot(q *sim.Queue) string {
	if q.Parent() == nil {
		return "root"
	}
	return "root." + q.Path()
}

// mappedQueues answers the questions of the mappings.
type mappedQueues struct{ *tree }

// Target takes a leaf that exists or, with create, one that can be made. Under quirks it is enough that its parent
// makes queues or, unless that is managed, its grandparent; a job whose queue cannot be made after all is rejected
// (Hadoop: MappingRuleValidationHelper.validateQueuePathAutoCreation).
func (m mappedQueues) Target(name string, create bool) string {
	path := m.pathOf(name)
	if path == "" {
		return ""
	}
	var stands bool
	switch q, missing := m.nearest(path); {
	case len(missing) == 0:
		stands = q != m.root && (q.isLeaf() || q.Spec().Reservable)
	case !create || q.Spec().OnDemand == nil || slices.Contains(missing, ""):
	case m.Quirks:
		stands = len(missing) == 1 || len(missing) == 2 && !q.isManaged()
	default:
		stands = q.canMake(missing)
	}
	if !stands {
		return ""
	}
	return path
}

// Parent leaves it to Target to judge the whole path.
func (mappedQueues) Parent(name string, _ bool) string { return name }

// Has finds, with quirks, only a bare name or a path from root (Hadoop: SecondaryGroupVariable.evaluateInPath).
func (m mappedQueues) Has(name string) bool {
	if m.Quirks && strings.Contains(name, ".") && !strings.HasPrefix(name, "root.") {
		return false
	}
	return m.engine.Queue(m.pathOf(name)) != nil
}

// pathOf takes a path that starts at root, or at any queue whose name no other has, and returns it from the root; or
// nothing (Hadoop: normalizeQueuePathRoot). Without quirks it may start with a child of the root that is yet to make.
func (m mappedQueues) pathOf(name string) string {
	first, _, _ := strings.Cut(name, ".")
	switch start := m.engine.FindQueue(first); {
	case m.isAmbiguous(first):
		return ""
	case start != nil:
		return pathFromRoot(start) + name[len(first):]
	case !m.Quirks && m.engine.CountQueuesNamed(first) == 0:
		return "root." + name
	}
	return ""
}

// isAmbiguous reports whether a bare name finds no queue because several have it (Hadoop: CSQueueStore). Without
// quirks, a child of the root goes by its name all the same.
func (m mappedQueues) isAmbiguous(name string) bool {
	return m.Quirks && name != "root" && m.engine.CountQueuesNamed(name) > 1
}

// checkMappings also warns of those that always name the same queue, if that is no leaf.
func checkMappings(t *tree) error {
	for _, rule := range t.Mappings {
		fixed := rule.Rule == "default" && rule.Queue != "" && !strings.Contains(rule.Queue, "%")
		if fixed && (mappedQueues{t}).Target(rule.Queue, rule.Create) == "" {
			t.engine.Warn("a mapping names the queue %q, which is no leaf or is ambiguous, so it places no job there; "+
				"Hadoop would not start", rule.Queue)
		}
	}
	placement.WarnOfPatterns(t.engine.Engine, t.Mappings)
	return fault.Under(placement.Check(t.Mappings, "mappings"), "scheduler")
}
