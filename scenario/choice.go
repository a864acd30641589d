package scenario

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	_ "github.com/planstep/planstep/policies" // the built-in policies register themselves
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/sim"
)

// A choice is a policy with its options.
type choice struct {
	seam    registry.Seam
	entry   registry.Entry
	options any
}

// defaultPlacer is that of a scheduler which does not offer nodes in turn.
const defaultPlacer = "first-fit"

// choosePolicies chooses all but the planner. The scheduler comes first, since the others' defaults depend on it.
func (s *Scenario) choosePolicies() error {
	scheduler, err := s.chooseScheduler()
	if err != nil {
		return err
	}
	placer, estimator := defaultPlacer, "limit"
	if s.Doc.Placer.Get("score") != nil {
		placer = "formula"
	} else if scheduler.Rules().OffersNodes {
		placer = "heartbeat"
	}
	if s.Doc.Estimator.Get("prediction") != nil {
		estimator = "formula"
	}
	if scheduler.Rules().Preempts {
		s.preferCheckpoints()
	}
	return cmp.Or(
		s.choose(registry.Placer, &s.Doc.Placer, placer, nil),
		s.choose(registry.Estimator, &s.Doc.Estimator, estimator, &s.estimation),
		s.choose(registry.Preemption, &s.Doc.Preemption, s.defaultPreemption(), &s.action),
		s.choose(registry.AppPreemption, &s.Doc.AppPreemption, "none", nil),
	)
}

func (s *Scenario) chooseScheduler() (sim.Scheduler, error) {
	name := "fifo"
	if s.Inputs.External != "" {
		name = "external"
	}
	if err := s.choose(registry.Scheduler, &s.Doc.Scheduler, name, nil); err != nil {
		return nil, err
	}
	if s.Inputs.External != "" && s.Doc.Scheduler.Name() != name && !s.Inputs.Compared && s.Doc.Variants == nil {
		s.warn("--external is not used, as the scheduler is %s; give --scheduler external", s.Doc.Scheduler.Name())
	}
	return build[sim.Scheduler](s.choices[registry.Scheduler])
}

// choose reads the policy at *node, or else the one named otherwise, and leaves there its name with every option. The
// keys of shared, a pointer to a struct or nil, stand beside the policy's own.
func (s *Scenario) choose(seam registry.Seam, node **conf.Node, otherwise string, shared any) error {
	given := cmp.Or((*node).Clone(), &conf.Node{})
	given.Expand()
	if given.Kind != conf.Map {
		return fault.Key(string(seam), "found a list; give one name, or {name: ..., option: ...}")
	}
	entry, err := registry.Find(seam, cmp.Or(given.Name(), otherwise))
	if err != nil {
		return fault.In(err, cmp.Or(given.Get("name"), given).At)
	}
	c := choice{seam, entry, reflect.New(entry.Options).Interface()}
	targets := []any{&struct{ Name string }{}, c.options}
	if shared != nil {
		targets = append(targets, shared)
	}
	if slices.Contains(s.switched, seam) {
		if err := s.checkPartitions(entry.Name, given.Get("partitions")); err != nil {
			return err
		}
		s.dropForeignOptions(c, given)
	}
	if err := s.decoder.DecodeShared(given, targets...); err != nil {
		return fault.Under(err, seam)
	}
	resolved := &conf.Node{Kind: conf.Map, Keys: []string{"name"}, Items: []*conf.Node{conf.Encode(entry.Name)}}
	for _, target := range targets[1:] {
		part := conf.Encode(target)
		resolved.Keys, resolved.Items = append(resolved.Keys, part.Keys...), append(resolved.Items, part.Items...)
	}
	s.choices[seam], *node = c, resolved
	return nil
}

// dropForeignOptions lets a flag switch to a policy that lacks some options of the one that the scenario was written
// for.
func (s *Scenario) dropForeignOptions(c choice, given *conf.Node) {
	leavesSlurm := c.seam == registry.Scheduler && len(s.Inputs.SlurmConf) > 0 && c.entry.Name != "slurm"
	if leavesSlurm {
		s.warn("scheduler %s takes only the nodes from Slurm's files: any job may use any node, whatever its partition, "+
			"and no priority or limit holds", c.entry.Name)
	}
	for _, key := range slices.Clone(given.Keys) {
		knows := func(entry registry.Entry) bool {
			return slices.ContainsFunc(conf.Fields(entry.Options), func(f conf.Field) bool { return f.Key == key })
		}
		value := given.Get(key)
		if value != nil && !knows(c.entry) && slices.ContainsFunc(registry.List(c.seam), knows) {
			if stated(value) && (!leavesSlurm || !s.fromFiles(value)) {
				s.warn("%v: %s %s has no option %s; it is ignored", value.At, c.seam, c.entry.Name, key)
			}
			given.Delete(key)
		}
	}
}

// build makes a fresh policy of the seam's type P. It is nil for a choice such as none.
func build[P any](c choice) (policy P, err error) {
	built, err := c.entry.Build(c.options)
	if err != nil || built == nil {
		return policy, fault.Under(err, c.seam)
	}
	if named, ok := built.(sim.Policy); ok {
		sim.SetName(named, string(c.seam)+" "+c.entry.Name)
	}
	return built.(P), nil
}

// preferCheckpoints has victims keep their work, unless the scenario states an action.
func (s *Scenario) preferCheckpoints() {
	given := cmp.Or(s.Doc.Preemption.Clone(), &conf.Node{})
	given.Expand()
	if action := given.Get("action"); given.Kind == conf.Map && (action == nil || !stated(action)) {
		given.Put("action", conf.Encode(sim.Checkpoint))
		s.Doc.Preemption = given
	}
}
