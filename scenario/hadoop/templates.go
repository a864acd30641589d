package hadoop

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

// This file translates the two ways in which the Capacity Scheduler makes queues on demand.

const (
	managedKey      = "auto-create-child-queue."
	managedTemplate = "leaf-queue-template."
	flexibleKey     = "auto-queue-creation-v2."
)

// makesQueues reports whether a declared queue is a managed parent, or else one of the flexible form.
func (c *capacityTree) makesQueues(q capacityQueue) (managed, flexible bool) {
	managed = isTrue(c.boolean(q.keys(managedKey + "enabled")...))
	flexible = isTrue(c.boolean(q.keys(flexibleKey + "enabled")...))
	return managed, flexible && !managed
}

// managedParent writes how a managed parent makes leaves (Hadoop: ManagedParentQueue).
func (c *capacityTree) managedParent(q capacityQueue) error {
	if q.Get("queues") != nil {
		return fault.At(q.Get("queues").At,
			"a parent with %senabled cannot also declare children; move them elsewhere", managedKey)
	}
	c.acceptIf(q.prefix()+managedKey+"management-policy",
		"org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.queuemanagement."+
			"GuaranteedOrZeroCapacityOverTimePolicy")
	enabled := c.boolean(q.keys(managedKey + "enabled")...)
	put(q.Node, enabled, "on_demand", "managed")
	put(q.Node, c.or("1000", q.keys(managedKey+"max-queues")...), "on_demand", "max_queues")
	put(q.Node, c.boolean(q.keys(managedKey+"fail-on-exceeding-parent-capacity")...), "on_demand", "strict")
	leaf, err := c.newQueue(cluster.AnyName, enabled.At, q.prefix()+managedTemplate)
	if err != nil {
		return err
	}
	put(q.Node, &conf.Node{Kind: conf.List, At: leaf.At, Items: []*conf.Node{leaf.Node}}, "on_demand", "leaves")
	return cmp.Or(c.shares(leaf), c.inherited(leaf), c.leafSettings(leaf))
}

// flexibleParent writes how a declared parent makes queues in the flexible form.
func (c *capacityTree) flexibleParent(q capacityQueue) error {
	depth, err := c.depthBelow(q.prefix())
	if err != nil {
		return err
	}
	if err := c.templates(q, depth); err != nil {
		return err
	}
	if children := q.Get("queues"); children != nil && !c.vectors {
		if form, _, _ := sumCapacities(children.Items, ""); form != "a weight" {
			c.warn(children.At, "no queue is made beside these, as in Hadoop, since their capacities are no weights; "+
				"write them as in 3w")
			depth = 0
		}
	}
	if depth < 1 {
		put(q.Node, conf.NewScalar("0", q.At), "on_demand", "max_queues")
	}
	return nil
}

func (c *capacityTree) maxDepth(prefix string) *conf.Node {
	const key = flexibleKey + "maximum-queue-depth"
	return c.or("2", prefix+key, capacityPrefix+key)
}

// depthBelow returns how many levels of queues a parent may make.
func (c *capacityTree) depthBelow(prefix string) (int, error) {
	stated := c.maxDepth(prefix)
	depth, err := decode[int](stated)
	if err == nil && levelOf(prefix)+depth > cluster.MaxQueueDepth {
		err = fault.At(stated.At, "with %d more levels the tree would be deeper than the %d that it may be; lower this",
			depth, cluster.MaxQueueDepth)
	}
	return depth, err
}

// levelOf returns how far below the root the queue lies whose keys start so.
func levelOf(prefix string) int { return strings.Count(prefix[len(capacityPrefix):], ".") - 1 }

// templates writes those of a parent that may make so many levels of queues. There is one for any name, and one for
// each name that the files have keys for (Hadoop: AutoCreatedQueueTemplate).
func (c *capacityTree) templates(parent capacityQueue, levels int) error {
	put(parent.Node, c.or("1000", parent.keys(flexibleKey+"max-queues")...), "on_demand", "max_queues")
	sources, err := c.wildcards(parent.prefix())
	if err != nil {
		return err
	}
	kinds := []struct{ ours, theirs string }{{"leaves", "leaf-template."}, {"parents", "parent-template."}}
	for i, kind := range kinds[:max(1, min(levels, 2))] {
		var shared []string
		for _, key := range []string{kind.theirs, "template."} {
			for _, source := range sources {
				shared = append(shared, source+flexibleKey+key)
			}
		}
		list := &conf.Node{Kind: conf.List, At: parent.At}
		for _, name := range append([]string{cluster.AnyName}, c.undeclaredBelow(parent)...) {
			q, err := c.template(parent, name, shared)
			switch {
			case err != nil:
			case i == 0:
				err = c.leafTemplate(q)
			default:
				err = cmp.Or(c.queueOrder(q), c.templates(q, levels-1))
			}
			if err != nil {
				return err
			}
			list.Items = append(list.Items, q.Node)
		}
		put(parent.Node, list, "on_demand", kind.ours)
	}
	return nil
}

// wildcards returns the start of a parent's keys, and then the same with ever more of its last names as *
// (Hadoop: QueuePath.getWildcardedQueuePaths).
func (c *capacityTree) wildcards(prefix string) (prefixes []string, err error) {
	depth, err := decode[int](c.maxDepth(prefix))
	prefixes = []string{prefix}
	names := strings.Split(strings.TrimSuffix(prefix, "."), ".")
	for level := 1; level <= min(depth, levelOf(prefix)); level++ {
		names[len(names)-level] = "*"
		prefixes = append(prefixes, strings.Join(names, ".")+".")
	}
	return prefixes, err
}

// notQueues are the words that follow a queue's path in a key, and that more words follow.
var notQueues = []string{"*", labelsKey, usersKey, "auto-create-child-queue", "auto-queue-creation-v2",
	"leaf-queue-template", "ordering-policy", "intra-queue-preemption", "multi-node-sorting"}

// undeclaredBelow returns the names below a parent that the files have keys for, but do not declare.
func (c *capacityTree) undeclaredBelow(parent capacityQueue) []string {
	names := map[string]bool{}
	for _, key := range c.withPrefix(parent.prefix()) {
		if name, _, more := strings.Cut(key[len(parent.prefix()):], "."); more && !slices.Contains(notQueues, name) {
			names[name] = true
		}
	}
	if declared := parent.Get("queues"); declared != nil {
		for _, child := range declared.Items {
			delete(names, child.Name())
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// template returns what leaves and parents have alike. A queue's own keys come before those that it shares.
func (c *capacityTree) template(parent capacityQueue, name string, shared []string) (capacityQueue, error) {
	q, err := c.newQueue(name, parent.At, parent.prefix()+name+".")
	if err != nil {
		return q, err
	}
	q.prefixes, q.isTemplate, q.anyName = append(q.prefixes, shared...), true, name == cluster.AnyName
	if removal := c.boolean(q.keys(flexibleKey + "queue-auto-removal.enable")...); removal != nil && !isTrue(removal) {
		put(q.Node, conf.NewScalar("true", removal.At), "keep_idle")
	}
	if err := cmp.Or(c.shares(q), c.inherited(q)); err != nil || c.vectors {
		return q, err
	}
	// On its parent's other labels Hadoop gives it the weight 1, which its siblings lose, but lets it use none.
	for _, label := range c.labelsOf(parent) {
		if q.Get("partitions").Get(label) == nil {
			put(q.Node, fixed("1w", ""), "partitions", label, "capacity")
			put(q.Node, fixed("0", ""), "partitions", label, "max_capacity")
		}
	}
	return q, nil
}

// leafTemplate gives a leaf other defaults than a declared one has, and these replace even the leaf's own keys
// (Hadoop: AbstractLeafQueue.parseAndSetDynamicTemplates).
func (c *capacityTree) leafTemplate(q capacityQueue) error {
	err := c.leafSettings(q)
	for _, key := range []struct{ ours, theirs, value string }{
		{"user_limit_factor", "user-limit-factor", "-1"}, {"master_limit", "maximum-am-resource-percent", "1"},
	} {
		own := c.get(q.prefix() + key.theirs)
		if own != nil {
			c.warn(own.At, "this is ignored, as in Hadoop, for a queue that is made on demand; put it in the template")
		}
		if own != nil || q.Get(key.ours) == nil {
			put(q.Node, fixed(key.value, ""), key.ours)
		}
	}
	return err
}

// translateMonitors writes the intervals of the two monitors of such queues, which are 0 unless they run.
func translateMonitors(f *Files, t *Translation) error {
	const (
		expiryKey     = capacityPrefix + flexibleKey + "queue-expiration-time"
		managementKey = "yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval"
	)
	expiry, management := f.or("300", expiryKey), millis(f.or("1500", managementKey))
	for _, monitor := range []struct {
		class, ours string
		interval    *conf.Node
	}{{deletionMonitor, "queue_expiry", expiry}, {managementMonitor, "queue_management", management}} {
		if !f.runsMonitor(monitor.class) {
			if stated := monitor.interval.At; stated.File != Default {
				f.warn(stated, "this is ignored, as in Hadoop, unless %s is true and %s has %s",
					monitorsEnabledKey, monitorsKey, monitor.class)
			}
			monitor.interval = fixed("0", monitorsKey)
		}
		put(t.Tree, monitor.interval, "scheduler", monitor.ours)
	}
	return nil
}
