package hadoop

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

// A Translation is Hadoop's settings in a scenario's terms.
type Translation struct {
	Tree      *conf.Node // scenario keys
	NodeSize  *conf.Node // what a node manager offers
	Types     []string   // the resource types that Hadoop knows of
	Heartbeat cluster.Time
	Labels    bool
	Warnings  []string

	// HeartbeatFor is set where the heartbeat follows the number of nodes, as in Hadoop 1.
	HeartbeatFor func(nodes int) cluster.Time
}

// A step writes some of the scenario keys. The scheduler's name, and what the steps before it wrote, are in t.Tree.
type step func(f *Files, t *Translation) error

// A translator writes the keys for one scheduler.
type translator struct {
	steps    []step
	prefixes []string // of the keys that concern it alone; those it does not ask for are named in a warning
}

// underYARN puts the step for one of YARN's schedulers among those that both have.
func underYARN(scheduler step) []step {
	return []step{translateYARN, scheduler, translateGroups, translateReservations, translateSLS}
}

// translators has an entry for each of Hadoop's schedulers, by our name.
var translators = map[string]translator{
	"capacity": {underYARN(translateCapacity), []string{capacityPrefix, "yarn.resourcemanager.monitor.capacity."}},
	"fair":     {underYARN(translateFair), []string{fairPrefix}},
	"slots":    {[]step{translateSlots}, slotsPrefixes},
}

const schedulerClass = "yarn.resourcemanager.scheduler.class"

// Scheduler returns our name for the scheduler that the files choose, or nothing if they leave that open.
func (f *Files) Scheduler() string {
	class := f.get(schedulerClass)
	hasCapacityQueues := len(f.withPrefix(capacityPrefix+"root.")) > 0
	switch {
	case class != nil:
		return strings.ToLower(strings.TrimSuffix(className(class.Text), "Scheduler"))
	case hasCapacityQueues:
		return "capacity"
	case f.allocations != nil:
		return "fair"
	case len(f.withPrefix(slotsPrefix)) > 0:
		return "slots"
	}
	return ""
}

// Translate reads the files for the wanted scheduler if that is one of Hadoop's, and otherwise for the one that they
// choose.
func (f *Files) Translate(wanted string) (*Translation, error) {
	chosen := cmp.Or(f.Scheduler(), "capacity")
	at := f.or("", schedulerClass).At
	if at.File == Default && f.Scheduler() != "" {
		at.File = f.paths[0]
	}
	if _, known := translators[wanted]; known && (f.Scheduler() == "" || f.hasQueuesFor(wanted)) {
		chosen = wanted
	}
	scheduler, known := translators[chosen]
	if !known {
		return nil, fault.At(at, "scheduler %s is not modelled; use CapacityScheduler or FairScheduler",
			fault.Quote(f.or(chosen, schedulerClass).Text))
	}
	t := &Translation{Tree: &conf.Node{Kind: conf.Map}, NodeSize: &conf.Node{Kind: conf.Map},
		Types: []string{"memory", "vcores"}}
	put(t.Tree, conf.NewScalar(chosen, at), "scheduler", "name")
	for _, step := range scheduler.steps {
		if err := step(f, t); err != nil {
			return nil, err
		}
	}
	if f.allocations != nil && chosen != "fair" {
		f.warn(f.allocations.at,
			"these allocations are for the Fair Scheduler, and are ignored under %s; choose it with --scheduler fair",
			chosen)
	}
	f.warnOfUnused(schedulingPrefixes(chosen))
	var err error
	t.Heartbeat, err = decode[cluster.Time](cmp.Or(t.Tree.Get("step"), conf.NewScalar("1s", at)))
	t.Warnings = f.warnings.Texts
	return t, err
}

func (f *Files) hasQueuesFor(scheduler string) bool {
	if scheduler == "fair" {
		return f.allocations != nil || f.Scheduler() == "fair"
	}
	return f.Scheduler() == scheduler || len(f.withPrefix(translators[scheduler].prefixes[0])) > 0
}

// schedulingPrefixes returns the starts of the keys that could change a schedule under a scheduler, and of those among
// them that cannot.
func schedulingPrefixes(chosen string) (prefixes, exceptions []string) {
	prefixes = append(prefixes, translators[chosen].prefixes...)
	if chosen == "slots" {
		return prefixes, nil
	}
	prefixes = append(prefixes, "yarn.scheduler.", "yarn.resource-types", "yarn.cluster.", "yarn.node-labels.",
		"yarn.nodemanager.resource.", "yarn.nodemanager.resource-type.", "yarn.nodemanager.opportunistic")
	for _, key := range strings.Fields(`scheduler. reservation-system. opportunistic nm-container-queuing. placement-constraints.
		nodemanagers.heartbeat resource-profiles. am.max-attempts am-scheduling. application-timeouts. application-tag-based-placement.`) {
		prefixes = append(prefixes, "yarn.resourcemanager."+key)
	}
	exceptions = []string{
		"yarn.resourcemanager.scheduler.address", "yarn.resourcemanager.scheduler.client.",
		"yarn.node-labels.fs-store.", "yarn.scheduler.configuration.", allocationFileKey,
	}
	for name, other := range translators {
		if name != chosen {
			exceptions = append(exceptions, other.prefixes...)
		}
	}
	return prefixes, exceptions
}
