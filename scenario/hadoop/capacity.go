package hadoop

import (
	"strings"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

const capacityPrefix = "yarn.scheduler.capacity."

// capacityOptions are the options whose values carry over as they are. An empty default is none.
var capacityOptions = []struct{ ours, theirs, otherwise string }{
	{"min_user_percent", capacityPrefix + "minimum-user-limit-percent", "100"},
	{"user_limit_factor", capacityPrefix + "user-limit-factor", "1"},
	{"master_limit", capacityPrefix + "maximum-am-resource-percent", "0.1"},
	{"max_jobs", capacityPrefix + "maximum-applications", "10000"},
	{"max_priority", "yarn.cluster.max-application-priority", "0"},
	{"mappings_override", capacityPrefix + "queue-mappings-override.enable", "false"},
	{"max_assignments", capacityPrefix + "per-node-heartbeat.maximum-container-assignments", "100"},
	{"max_off_switch", capacityPrefix + "per-node-heartbeat.maximum-offswitch-assignments", "1"},
	{"look_on", capacityPrefix + "reservations-continue-look-all-nodes", "true"},
	{"node_delay", capacityPrefix + "node-locality-delay", "40"},
	{"rack_delay", capacityPrefix + "rack-locality-additional-delay", "-1"},
	{"rack_reset", capacityPrefix + "rack-locality-full-reset", "true"},
}

func translateCapacity(f *Files, t *Translation) error {
	f.warnOfStore()
	scheduler := t.Tree.Get("scheduler")
	put(scheduler, fixed("true", ""), "quirks")
	put(scheduler, fixed("true", ""), "strict_names")
	for _, option := range capacityOptions {
		put(scheduler, f.or(option.otherwise, option.theirs), option.ours)
	}
	if offSwitch := scheduler.Get("max_off_switch"); isNegative(offSwitch) {
		offSwitch.Text = "1"
	}
	put(scheduler, unlessNegative(f.get(capacityPrefix+"global-queue-max-application")), "queue_max_jobs")
	steps := []step{
		translateAssignments, translateCalculator, translateUserLimits, translateMappings, translateCapacityQueues,
		translateMonitors, translateMasterLabel, translateFixpoint,
	}
	for _, step := range steps {
		if err := step(f, t); err != nil {
			return err
		}
	}
	return nil
}

func isNegative(n *conf.Node) bool {
	value, err := decode[float64](n)
	return err == nil && value < 0
}

// unlessNegative drops a value by which Hadoop means that there is none.
func unlessNegative(n *conf.Node) *conf.Node {
	if isNegative(n) {
		return nil
	}
	return n
}

// translateAssignments also accepts the switches of other ways to schedule where they are set to the way that is
// modelled.
func translateAssignments(f *Files, t *Translation) error {
	for key, modelled := range map[string]string{
		"schedule-asynchronously.enable": "false", "multi-node-placement-enabled": "false",
		"lazy-preemption-enabled": "false", "application.fail-fast": "false",
		"workflow-priority-mappings": "", "workflow-priority-mappings-override.enable": "false",
	} {
		f.acceptIf(capacityPrefix+key, modelled)
	}
	several := f.or("true", capacityPrefix+"per-node-heartbeat.multiple-assignments-enabled")
	if !isTrue(several) {
		put(t.Tree, conf.NewScalar("1", several.At), "scheduler", "max_assignments")
	}
	return nil
}

func translateCalculator(f *Files, t *Translation) error {
	class := f.or("DefaultResourceCalculator", capacityPrefix+"resource-calculator")
	switch name := className(class.Text); {
	case name == "DominantResourceCalculator":
		class.Text = "dominant"
	case name != "DefaultResourceCalculator":
		return fault.At(class.At, "%s",
			fault.Unknown("calculator", name, []string{"DefaultResourceCalculator", "DominantResourceCalculator"}))
	case len(t.Types) == 2 || f.get("yarn.resource-types") == nil:
		// The forks with gcores let this calculator ignore them.
		class.Text = "memory"
	case len(f.withPrefix(capacityPrefix)) == 0:
		f.warn(f.get("yarn.resource-types").At,
			"no capacity-scheduler.xml is given, so the DominantResourceCalculator is assumed, "+
				"without which Hadoop refuses these types")
		class.Text = "dominant"
	default:
		return fault.At(f.get("yarn.resource-types").At,
			"Hadoop refuses to start with the type %q under the DefaultResourceCalculator; "+
				"set %sresource-calculator to DominantResourceCalculator",
			t.Types[2], capacityPrefix)
	}
	put(t.Tree, class, "scheduler", "calculator")
	return nil
}

func translateUserLimits(f *Files, t *Translation) error {
	const prefix, suffix = capacityPrefix + "user.", ".max-parallel-apps"
	put(t.Tree, f.get(capacityPrefix+"user"+suffix), "scheduler", "user_max_running")
	for _, key := range f.withPrefix(prefix) {
		if user, found := strings.CutSuffix(key[len(prefix):], suffix); found {
			put(t.Tree, f.get(key), "scheduler", "max_running_of", user)
		}
	}
	return nil
}

// translateMasterLabel also reads the key that Amazon EMR has for it.
func translateMasterLabel(f *Files, t *Translation) error {
	const prefix, key = "yarn.resourcemanager.node-labels.am.", "default-node-label-expression"
	put(t.Tree, f.text(prefix+key, "yarn.node-labels.am."+key), "cluster", "master_label")
	put(t.Tree, f.boolean(prefix+"allow-non-exclusive-allocation"), "cluster", "masters_borrow")
	return nil
}
