package hadoop

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

const fairPrefix = "yarn.scheduler.fair."

// A fairTranslator writes the keys of the Fair Scheduler, from yarn-site.xml and the file of allocations.
type fairTranslator struct {
	*Files
	t       *Translation
	plans   bool     // the reservation system is on
	ignored []string // elements, with their lines
	err     error
}

func translateFair(f *Files, t *Translation) error {
	x := &fairTranslator{Files: f, t: t}
	x.plans = isTrue(f.boolean(reservationSystem + "enable"))
	x.translateSite()
	x.translatePreemption()
	x.translateAllocations(cmp.Or(f.allocations, &element{at: fault.Place{File: Default}}))
	if len(x.ignored) > 0 {
		f.warn(fault.Place{File: f.allocations.at.File}, "not modelled, and so ignored: %s",
			strings.Join(x.ignored, ", "))
	}
	if file := f.text(allocationFileKey); file != nil && f.allocations == nil {
		f.warn(file.At, "%s is not read, so every queue has the default settings; give it with --hadoop-conf too",
			fault.Quote(file.Text))
	}
	return x.err
}

// note keeps the error that comes first in its file, whatever the order of reading. It takes nil too.
func (x *fairTranslator) note(err error) {
	if err != nil && (x.err == nil || fault.From(err).Place.Line < fault.From(x.err).Place.Line) {
		x.err = err
	}
}

func (x *fairTranslator) fail(at fault.Place, format string, args ...any) {
	x.note(fault.At(at, format, args...))
}

func (x *fairTranslator) number(n *conf.Node) float64 {
	value, err := decode[float64](n)
	x.note(err)
	return value
}

func (x *fairTranslator) ignore(e *element) {
	x.ignored = append(x.ignored, fmt.Sprintf("<%s> (line %d)", e.name, e.at.Line))
}

func (x *fairTranslator) translateSite() {
	for _, option := range []struct{ ours, theirs, otherwise string }{
		{"size_based_weight", fairPrefix + "sizebasedweight", "false"},
		{"assign_multiple", fairPrefix + "assignmultiple", "false"},
		{"dynamic_max_assign", fairPrefix + "dynamic.max.assign", "true"},
		{"max_assign", fairPrefix + "max.assign", "-1"},
		{"reservation_threshold", "yarn.scheduler.reservation-threshold.increment-multiple", "2"},
		{"reservable_nodes", fairPrefix + "reservable-nodes", "0.05"},
		{"node_locality", fairPrefix + "locality.threshold.node", "-1"},
		{"rack_locality", fairPrefix + "locality.threshold.rack", "-1"},
	} {
		put(x.t.Tree, x.or(option.otherwise, option.theirs), "scheduler", option.ours)
	}
	put(x.t.Tree, fixed("false", ""), "scheduler", "avoid_deadlock")
	put(x.t.Tree, fixed("true", ""), "scheduler", "reservation_ends_heartbeat")
	put(x.t.Tree, fixed("true", ""), "scheduler", "spare_reservations")
	put(x.t.Tree, fixed("true", ""), "scheduler", "stale_requests")
	put(x.t.Tree, fixed("true", ""), "scheduler", "quirks")
	if continuous := x.boolean(fairPrefix + "continuous-scheduling-enabled"); isTrue(continuous) {
		x.warn(continuous.At, "continuous scheduling is not modelled; nodes are offered on their heartbeats alone")
	}
}

// translatePreemption writes the options of fair-timeout even while it is off, so that a flag that turns it on finds
// Hadoop's. The default timeouts and threshold are the root's, as in Hadoop.
func (x *fairTranslator) translatePreemption() {
	options := &conf.Node{Kind: conf.Map}
	on := x.or("false", fairPrefix+"preemption")
	name := conf.NewScalar("none", on.At)
	if isTrue(on) {
		name.Text = "fair-timeout"
	}
	put(options, name, "name")
	put(options, fixed("never", "defaultMinSharePreemptionTimeout"), "min_share_timeout")
	put(options, fixed("never", "defaultFairSharePreemptionTimeout"), "fair_share_timeout")
	put(options, fixed("0.5", "defaultFairSharePreemptionThreshold"), "fair_share_threshold")
	put(options, x.or("0.8", fairPrefix+"preemption.cluster-utilization-threshold"), "utilization")
	put(options, millis(x.or("15000", fairPrefix+"waitTimeBeforeKill")), "wait")
	put(options, millis(x.or("10000", fairPrefix+"waitTimeBeforeNextStarvationCheck")), "pause")
	put(options, millis(x.or("5000", fairPrefix+"preemptionInterval")), "interval")
	put(options, x.or("true", fairPrefix+"am.preemption"), "masters")
	put(options, fixed("false", ""), "skip_futile")
	const perLeaf = fairPrefix + "am.preemption.root."
	for _, key := range x.withPrefix(perLeaf) {
		put(options, x.boolean(key), "masters_in", strings.TrimPrefix(key, perLeaf))
	}
	options.At = fault.Place{File: on.At.File, Line: on.At.Line}
	put(x.t.Tree, options, "preemption")
}

// translateAllocations reads the outermost elements. Where one comes twice the last wins.
func (x *fairTranslator) translateAllocations(allocations *element) {
	scheduler, root := x.t.Tree.Get("scheduler"), newQueueNode("root", allocations.at)
	put(scheduler, fixed("fair", "defaultQueueSchedulingPolicy"), "queue_policy")
	put(scheduler, fixed("0.5", "queueMaxAMShareDefault"), "master_limit")
	var queues []*element
	for _, e := range allocations.children {
		switch e.name {
		case "queue", "pool":
			queues = append(queues, e)
		case "user":
			x.translateUser(e, scheduler)
		case "userMaxAppsDefault":
			put(scheduler, e.value(), "user_max_running")
		case "queueMaxAppsDefault":
			put(scheduler, e.value(), "queue_max_running")
		case "queueMaxResourcesDefault":
			put(scheduler, x.maximum(e), "queue_max_capacity")
		case "queueMaxAMShareDefault":
			put(scheduler, x.masterLimit(e), "master_limit")
		case "defaultQueueSchedulingPolicy", "defaultQueueSchedulingMode":
			put(scheduler, fairPolicy(e), "queue_policy")
		case "defaultMinSharePreemptionTimeout":
			put(root, x.timeout(e), "min_share_timeout")
		case "defaultFairSharePreemptionTimeout":
			put(root, x.timeout(e), "fair_share_timeout")
		case "fairSharePreemptionTimeout": // its older name
			if allocations.child("defaultFairSharePreemptionTimeout") == nil {
				put(root, x.timeout(e), "fair_share_timeout")
			}
		case "defaultFairSharePreemptionThreshold":
			put(root, x.fraction(e), "fair_share_threshold")
		case "queuePlacementPolicy", "reservation-agent", "reservation-policy", "reservation-planner": // read elsewhere
		default:
			x.ignore(e)
		}
	}
	put(x.t.Tree, x.translateTree(root, queues), "queues")
	put(scheduler, x.translatePlacement(allocations.child("queuePlacementPolicy")), "placement")
}

func (x *fairTranslator) translateUser(user *element, scheduler *conf.Node) {
	for _, e := range user.children {
		if e.name == "maxRunningApps" {
			put(scheduler, e.value(), "max_running_of", user.attributes["name"])
		} else {
			x.ignore(e)
		}
	}
}
