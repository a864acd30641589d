package hadoop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

func newQueueNode(name string, at fault.Place) *conf.Node {
	return &conf.Node{Kind: conf.Map, At: at, Keys: []string{"name"}, Items: []*conf.Node{conf.NewScalar(name, at)}}
}

// translateTree returns the list of queues: the root's own settings, and then its children.
func (x *fairTranslator) translateTree(root *conf.Node, outermost []*element) *conf.Node {
	top := &element{children: outermost}
	for _, e := range outermost {
		name := strings.TrimSpace(e.attributes["name"])
		if !strings.EqualFold(name, "root") {
			continue
		} else if name != "root" {
			x.warn(e.at, "queue %q is read as the root, whereas Hadoop would ignore the settings in it; name it root",
				name)
		}
		top = e
		if len(outermost) > 1 {
			x.fail(e.at, "other queues stand beside the queue root; move them into it")
		}
	}
	x.translateQueue(root, top)
	list := &conf.Node{Kind: conf.List, At: root.At, Items: []*conf.Node{root}}
	if children := root.Get("queues"); children != nil {
		list.Items = append(list.Items, children.Items...)
	}
	for _, child := range list.Items[1:] {
		if child.Name() == "root" {
			child.Get("name").Text = "root.root"
		}
	}
	for _, key := range []string{"queues", "capacity", "parent"} { // they mean nothing for the root
		root.Delete(key)
	}
	return list
}

// translateQueue writes a queue's elements into its node.
func (x *fairTranslator) translateQueue(queue *conf.Node, from *element) {
	children := &conf.Node{Kind: conf.List, At: from.at}
	byName := map[string]*element{}
	for _, e := range from.children {
		if e.name != "queue" && e.name != "pool" {
			x.translateSetting(queue, e)
			continue
		}
		name := strings.TrimSpace(e.attributes["name"])
		switch first := byName[name]; {
		case name == "" || strings.Contains(name, "."):
			x.fail(e.at, "queue name %s is empty or has a dot; give a plain name, and nest the queue in its parent",
				fault.Quote(name))
		case first != nil: // Hadoop reads both into one
			first.children = append(slices.Clip(first.children), e.children...)
		default:
			byName[name] = new(*e)
			children.Items = append(children.Items, newQueueNode(name, e.at))
		}
	}
	for _, child := range children.Items {
		x.translateQueue(child, byName[child.Name()])
	}
	parent := from.attributes["type"] == "parent"
	if len(children.Items) > 0 {
		put(queue, children, "queues")
	} else if parent {
		put(queue, conf.NewScalar("true", from.at), "parent")
	}
	for _, key := range []string{"master_limit", "reservable"} {
		if value := queue.Get(key); value != nil && (parent || len(children.Items) > 0) {
			x.fail(value.At, "only a leaf may have this, and queue %q is a parent; move it to the leaves", queue.Name())
		}
	}
	if x.plans && queue.Get("reservable") != nil {
		queue.Delete("master_limit") // its leaves would inherit it, which in Hadoop they do not
	}
}

func (x *fairTranslator) translateSetting(queue *conf.Node, e *element) {
	switch e.name {
	case "weight":
		weight := e.number()
		weight.Text = strconv.FormatFloat(float64(float32(max(x.number(weight), 0))), 'f', -1, 32) + "w"
		put(queue, weight, "capacity")
	case "minResources":
		put(queue, x.amounts(e), "min_share")
	case "maxResources":
		put(queue, x.maximum(e), "max_capacity")
	case "maxChildResources":
		put(queue, x.maximum(e), "child_max_capacity")
	case "maxContainerAllocation":
		put(queue, x.largestContainer(e), "max_allocation")
	case "maxRunningApps":
		put(queue, e.value(), "max_running")
	case "maxAMShare":
		put(queue, x.masterLimit(e), "master_limit")
	case "schedulingPolicy", "schedulingMode":
		put(queue, fairPolicy(e), "policy")
	case "minSharePreemptionTimeout":
		put(queue, x.timeout(e), "min_share_timeout")
	case "fairSharePreemptionTimeout":
		put(queue, x.timeout(e), "fair_share_timeout")
	case "fairSharePreemptionThreshold":
		put(queue, x.fraction(e), "fair_share_threshold")
	case "allowPreemptionFrom":
		if allow := x.strictBoolean(e.value()); !isTrue(allow) {
			put(queue, conf.NewScalar("true", allow.At), "shielded")
		}
	case "reservation":
		put(queue, conf.NewScalar("true", e.value().At), "reservable")
	default:
		x.ignore(e)
	}
}

// fairPolicies has the short name of each scheduling policy, by its class.
var fairPolicies = map[string]string{"FairSharePolicy": "fair", "DominantResourceFairnessPolicy": "drf", "FifoPolicy": "fifo"}

func fairPolicy(e *element) *conf.Node {
	name := e.value()
	name.Text = cmp.Or(fairPolicies[className(e.text)], name.Text)
	return name
}

// masterLimit lowers what is above 1, as Hadoop does. Its -1, for no limit, is a number above 1 to us.
func (x *fairTranslator) masterLimit(e *element) *conf.Node {
	limit := e.number()
	switch share := x.number(limit); {
	case share == -1:
		limit.Text = "2"
	case share < 0:
		x.fail(limit.At, "%s would let no master start; give a fraction up to 1, or -1 for no limit", e.text)
	case share > 1:
		limit.Text = "1"
	}
	return limit
}

// fraction brings a number into the range from 0 to 1, as Hadoop does.
func (x *fairTranslator) fraction(e *element) *conf.Node {
	n := e.number()
	if value := x.number(n); value < 0 || value > 1 {
		n.Text = strconv.FormatFloat(min(max(value, 0), 1), 'f', -1, 64)
	}
	return n
}

// timeout reads seconds. A negative number is as good as none, and a huge one stands for never.
func (x *fairTranslator) timeout(e *element) *conf.Node {
	n := e.value()
	switch seconds := x.number(n); {
	case seconds < 0:
		return nil
	case seconds > cluster.MaxTime.Seconds():
		n.Text = cluster.MaxTime.String()
	}
	return n
}
