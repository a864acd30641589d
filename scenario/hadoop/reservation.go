package hadoop

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

const reservationSystem = "yarn.resourcemanager.reservation-system."

// A planTranslator adds the planner and the settings of reservable queues to what the scheduler's translator has
// written.
type planTranslator struct {
	*Files
	fair    bool
	enabled bool
	agent   *conf.Node // the planner of the reservable queues so far
}

func translateReservations(f *Files, t *Translation) error {
	p := &planTranslator{Files: f, fair: t.Tree.Get("scheduler").Name() == "fair"}
	p.enabled = isTrue(f.boolean(reservationSystem + "enable"))
	step, smoothness := f.get(reservationSystem+"planfollower.time-step"), f.get(reservationSystem+"smoothness-factor")
	favor := f.or("true", reservationSystem+"favor-early-allocation")
	f.get(reservationSystem + "max-periodicity") // it is modelled, even if no queue asks for it
	if err := p.visit(t.Tree, "root"); err != nil || p.agent == nil {
		return err
	}
	favor.Text = map[string]string{"true": "early", "false": "late"}[favor.Text]
	if heartbeat, _ := decode[cluster.Time](t.Tree.Get("step")); step == nil && heartbeat > 0 &&
		heartbeat < cluster.Second && cluster.Second%heartbeat == 0 {
		step = f.or("1000", reservationSystem+"planfollower.time-step")
	}
	put(t.Tree, p.agent, "planner", "name")
	put(t.Tree, favor, "planner", "favor")
	put(t.Tree, millis(step), "planner", "step")
	if p.agent.Text == "aligned" {
		put(t.Tree, smoothness, "planner", "smoothness")
	}
	return nil
}

// visit translates the queues below a parent.
func (p *planTranslator) visit(parent *conf.Node, path string) error {
	children := parent.Get("queues")
	if children == nil {
		return nil
	}
	for _, queue := range children.Items {
		below := path + "." + queue.Name()
		if first, _, _ := strings.Cut(queue.Name(), "."); path == "root" && first == "root" {
			below = queue.Name()
		}
		if err := cmp.Or(p.translate(queue, below), p.visit(queue, below)); err != nil {
			return err
		}
	}
	return nil
}

// setting returns a queue's value of a key, or else Hadoop's default. The Fair Scheduler has only the names of classes,
// each for all queues.
func (p *planTranslator) setting(path, key, otherwise string) *conf.Node {
	if !p.fair {
		return p.or(otherwise, capacityPrefix+path+"."+key)
	}
	if p.allocations != nil && p.allocations.child(key) != nil {
		return p.allocations.child(key).value()
	}
	return fixed(otherwise, key)
}

func (p *planTranslator) translate(queue *conf.Node, path string) error {
	reservable := queue.Get("reservable")
	if !p.fair {
		reservable = p.setting(path, "reservable", "false")
	}
	if !isTrue(reservable) {
		return nil
	}
	settings, err := p.settingsOf(path)
	if err != nil {
		return err
	}
	if !p.enabled {
		queue.Delete("reservable")
		p.warn(reservable.At, "queue %s is not reservable, as %senable is not true", path, reservationSystem)
		return nil
	}
	queue.Expand()
	queue.Put("reservable", reservable)
	for i, key := range settings.Keys {
		queue.Put(key, settings.Items[i])
	}
	return p.setAgent(p.setting(path, "reservation-agent", "AlignedPlannerWithGreedy"))
}

func (p *planTranslator) settingsOf(path string) (*conf.Node, error) {
	settings, sharing := &conf.Node{Kind: conf.Map}, &conf.Node{Kind: conf.Map}
	p.setting(path, "reservation-agent", "")           // it is modelled, even if the reservation system is off
	p.setting(path, "show-reservations-as-queues", "") // it changes Hadoop's web page only
	put(sharing, p.setting(path, "instantaneous-max-capacity", "100"), "instantaneous")
	put(sharing, p.setting(path, "average-capacity", "100"), "average")
	put(sharing, millis(p.setting(path, "reservation-window", "86400000")), "window")
	put(settings, millis(p.setting(path, "reservation-enforcement-window", "3600000")), "enforcement_window")
	put(settings, p.setting(path, "reservation-move-on-expiry", "true"), "move_on_expiry")
	put(settings, millis(p.or("86400000", reservationSystem+"max-periodicity")), "max_period")
	replanner := p.setting(path, "reservation-planner", "SimpleCapacityReplanner")
	if className(replanner.Text) != "SimpleCapacityReplanner" {
		return nil, fault.At(replanner.At,
			"replanner %s is not modelled; use SimpleCapacityReplanner", fault.Quote(replanner.Text))
	}
	switch policy := p.setting(path, "reservation-policy", "CapacityOverTimePolicy"); className(policy.Text) {
	case "CapacityOverTimePolicy":
		sharing.At = policy.At
		settings.Put("sharing", sharing)
	case "NoOverCommitPolicy":
	default:
		return nil, fault.At(policy.At,
			"sharing policy %s is not modelled; use CapacityOverTimePolicy or NoOverCommitPolicy",
			fault.Quote(policy.Text))
	}
	return settings, nil
}

func (p *planTranslator) setAgent(class *conf.Node) error {
	agents := map[string]string{"AlignedPlannerWithGreedy": "aligned", "GreedyReservationAgent": "greedy"}
	name, known := agents[className(class.Text)]
	switch {
	case !known:
		return fault.At(class.At, "agent %s is not modelled; use AlignedPlannerWithGreedy or GreedyReservationAgent",
			fault.Quote(class.Text))
	case p.agent != nil && p.agent.Text != name:
		stated := class.At
		if stated.File == Default {
			stated = p.agent.At
		}
		return fault.At(stated,
			"the reservable queues have the planners %s and %s, but a run has one; give them the same agent",
			p.agent.Text, name)
	case p.agent == nil || p.agent.At.File == Default:
		p.agent = conf.NewScalar(name, class.At)
	}
	return nil
}
