package hadoop

import (
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

const (
	fixpointPrefix = "yarn.resourcemanager.monitor.capacity.preemption."
	balanceKey     = "preemption-to-balance-queue-after-satisfied."
	withinKey      = "intra-queue-preemption."
)

var fixpointOptions = []struct {
	ours, theirs, otherwise string
	isTime                  bool
}{
	{"interval", "monitoring_interval", "3000", true},
	{"wait", "max_wait_before_kill", "15000", true},
	{"budget", "total_preemption_per_round", "0.1", false},
	{"dead_zone", "max_ignored_over_capacity", "0.1", false},
	{"damping", "natural_termination_factor", "0.2", false},
	{"observe_only", "observe_only", "false", false},
	{"conservative", "conservative-drf", "false", false},
	{"gross", "additional_res_balance_based_on_reserved_containers", "false", false},
	{"clear_held", "select_based_on_reserved_containers", "false", false},
	{"balance", balanceKey + "enabled", "false", false},
	{"balance_wait", balanceKey + "max-wait-before-kill", "300000", true},
	{"within", withinKey + "enabled", "false", false},
	{"within_order", withinKey + "preemption-order-policy", "userlimit_first", false},
	{"within_threshold", withinKey + "minimum-threshold", "0.5", false},
	{"within_limit", withinKey + "max-allowable-limit", "0.2", false},
	{"within_conservative", withinKey + "conservative-drf", "true", false},
}

// translateFixpoint writes the options even while the monitor is off, so that a flag that turns it on finds Hadoop's.
func translateFixpoint(f *Files, t *Translation) error {
	name := conf.NewScalar("none", f.or("false", monitorsEnabledKey).At)
	if f.runsMonitor(preemptionMonitor) {
		name.Text = "fixpoint"
	}
	put(t.Tree, name, "preemption", "name")
	for _, option := range fixpointOptions {
		value := f.or(option.otherwise, fixpointPrefix+option.theirs)
		if option.isTime {
			value = millis(value)
		}
		put(t.Tree, value, "preemption", option.ours)
	}
	order := t.Tree.Find("preemption.within_order")
	orders := map[string]string{"userlimit_first": "user", "priority_first": "priority"}
	ours, known := orders[strings.ToLower(order.Text)]
	if !known {
		return fault.At(order.At, "%s", fault.Unknown("order", order.Text, slices.Sorted(maps.Keys(orders))))
	}
	order.Text = ours
	return nil
}

const (
	monitorsEnabledKey = "yarn.resourcemanager.scheduler.monitor.enable"
	monitorsKey        = "yarn.resourcemanager.scheduler.monitor.policies"

	preemptionMonitor = "ProportionalCapacityPreemptionPolicy"
	deletionMonitor   = "AutoCreatedQueueDeletionPolicy"
	managementMonitor = "QueueManagementDynamicEditPolicy"
)

// runsMonitor reports whether the ResourceManager runs a monitor. It warns of those that are not modelled.
func (f *Files) runsMonitor(wanted string) (runs bool) {
	policies := f.or(preemptionMonitor, monitorsKey)
	if !isTrue(f.boolean(monitorsEnabledKey)) {
		return false
	}
	for _, class := range split(policies) {
		name := className(class)
		runs = runs || name == wanted
		if !slices.Contains([]string{preemptionMonitor, deletionMonitor, managementMonitor}, name) {
			f.warn(policies.At, "the monitor %s is not modelled, and so ignored", fault.Quote(name))
		}
	}
	return runs
}
