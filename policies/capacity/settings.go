package capacity

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A setting is a value with the reason that names the key it came from.
type setting struct {
	value  float64
	reason *sim.Reason
}

// settings are a queue's own or inherited (Hadoop: AbstractCSQueue.setupQueueConfigs).
type settings struct {
	limitsUsers bool // at all; Hadoop works a limit out even where no setting asks for one
	byPriority  bool // its children's priorities count

	minUserPercent, userLimitFactor, masterLimit setting
	weights                                      map[string]setting
	jobOrderName                                 string
	orders                                       heartbeat.Orders // chosen in the place of Hadoop's
	labels                                       []string
	dividedLabels                                map[string]bool // for which a declared child states a capacity
	defaultLabel                                 string
	stopped, shielded, shieldedWithin            bool
}

// topSettings are those that the root inherits.
func (t *tree) topSettings() settings {
	return settings{
		minUserPercent:  t.newSetting(t.MinUserPercent, sim.UserLimit, "scheduler.min_user_percent"),
		userLimitFactor: t.newSetting(t.UserLimitFactor, sim.UserLimit, "scheduler.user_limit_factor"),
		masterLimit:     t.newSetting(t.MasterLimit, sim.MasterLimit, "scheduler.master_limit"),
		jobOrderName:    "fifo",
		labels:          []string{"*"},
	}
}

func (t *tree) newSetting(value float64, cause sim.Cause, key string) setting {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	return setting{t.calc.Float(value), &sim.Reason{Cause: cause, Setting: key, Value: text}}
}

// readSettings lays a queue's own settings over those that it inherits.
func (q *queue) readSettings() {
	if q.parent == nil {
		q.settings = q.tree.topSettings()
	} else {
		q.settings = q.parent.settings
	}
	spec := q.Spec()
	q.readUserSettings()
	q.masterLimit = q.override(q.masterLimit, spec.MasterLimit, "master_limit")
	q.readOrders()
	q.stopped = q.stopped || spec.Stopped
	q.shielded = *cmp.Or(spec.Shielded, &q.shielded)
	q.shieldedWithin = *cmp.Or(spec.ShieldedWithin, &q.shieldedWithin)
	q.dividedLabels = labelsDividedBy(spec.Queues)
	if spec.Labels != nil {
		q.labels = spec.Labels
	}
	if spec.DefaultLabel != nil {
		q.defaultLabel = *spec.DefaultLabel
	} else if q.parent != nil && !q.hasLabelsOf(q.parent) {
		q.defaultLabel = ""
	}
}

func labelsDividedBy(children []cluster.Queue) (labels map[string]bool) {
	for i := range children {
		for label, share := range children[i].Partitions {
			if labels == nil {
				labels = map[string]bool{}
			}
			labels[label] = labels[label] || share.Capacity != nil
		}
	}
	return labels
}

func (q *queue) readUserSettings() {
	spec := q.Spec()
	q.minUserPercent = q.override(q.minUserPercent, spec.MinUserPercent, "min_user_percent")
	q.userLimitFactor = q.override(q.userLimitFactor, spec.UserLimitFactor, "user_limit_factor")
	weights := make(map[string]setting, len(q.weights)+len(spec.UserWeights))
	for name, inherited := range q.weights {
		weights[name] = q.override(inherited, nil, "")
	}
	for name, value := range spec.UserWeights {
		weights[name] = q.tree.newSetting(value, sim.UserLimit, q.Setting("user_weights."+name))
		weights[name].reason.Queue = q.Path()
	}
	q.weights = weights
	q.limitsUsers = q.tree.Quirks || q.minUserPercent.value < 100 || q.userLimitFactor.value >= 0 || len(weights) > 0
}

// override returns a queue's own value of a setting if it has one, and in any case with a reason that names the queue.
// A planned leaf goes by the name of the reservable queue.
func (q *queue) override(inherited setting, own *float64, key string) setting {
	if q.planned {
		return inherited
	}
	s := setting{inherited.value, new(*inherited.reason)}
	if own != nil {
		s = q.tree.newSetting(*own, inherited.reason.Cause, q.Setting(key))
	}
	s.reason.Queue = q.Path()
	return s
}

func (q *queue) mayUse(label string) bool {
	return label == "" || slices.Contains(q.labels, "*") || slices.Contains(q.labels, label)
}

func (q *queue) hasLabelsOf(other *queue) bool {
	return !slices.ContainsFunc(other.labels, func(label string) bool { return !q.mayUse(label) })
}
