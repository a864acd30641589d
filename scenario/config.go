package scenario

import (
	"github.com/planstep/planstep/policies/external"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

// Config returns what the engine needs for one run, with fresh policies and the workload at its start. The caller adds
// a recorder, and passes the run's error through Locate.
func (s *Scenario) Config() (sim.Config, error) { return s.configFor(s.Jobs()) }

func (s *Scenario) configFor(jobs workload.Source) (sim.Config, error) {
	cfg := sim.Config{
		Cluster: s.Cluster, Queues: s.Queues, Groups: s.groups,
		Jobs: s.expandPrograms(jobs), Typical: s.typicalJobs, Dependencies: s.workload.dependencies,
		Replicas: s.Doc.Workload.Replicas, Executors: s.workload.survey.Executors, Epoch: s.traceOffset(),
		Step: s.Doc.Step, Until: s.until(), StallLimit: s.Doc.StallLimit, Seed: uint64(s.Doc.Seed),
		PerfectEstimates: s.Doc.Workload.Estimates == "perfect", Correction: s.estimation.Correction,
		Action: s.action, Execution: s.Doc.Execution, UsageHalfLife: s.Doc.UsageHalfLife,
	}
	err := s.buildPolicies(&cfg)
	return cfg, s.Locate(err)
}

func (s *Scenario) buildPolicies(cfg *sim.Config) (err error) {
	cfg.Scheduler, err = build[sim.Scheduler](s.choices[registry.Scheduler])
	if err != nil {
		return err
	}
	if program, ok := cfg.Scheduler.(external.CommandSetter); ok {
		words, err := s.Inputs.Command()
		if err != nil {
			return err
		}
		program.SetCommand(words)
	}
	cfg.Placer, err = build[sim.Placer](s.choices[registry.Placer])
	if err != nil {
		return err
	}
	cfg.PlacerChosen = cfg.Placer != nil && s.choices[registry.Placer].entry.Name != defaultPlacer
	cfg.Estimator, err = build[sim.Estimator](s.choices[registry.Estimator])
	if err != nil {
		return err
	}
	for _, seam := range []registry.Seam{registry.Preemption, registry.AppPreemption} {
		preemption, err := build[sim.Preemption](s.choices[seam])
		if err != nil {
			return err
		}
		if preemption != nil {
			cfg.Preemptions = append(cfg.Preemptions, preemption)
		}
	}
	cfg.Gate, err = s.newGate()
	return err
}
