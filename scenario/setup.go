package scenario

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/sim"
)

// setup says in a few words what a run of the scenario is.
func (s *Scenario) setup(cfg *sim.Config) reports.Setup {
	setup := reports.Setup{
		Workload: s.workloadInWords(), Policies: s.policiesInWords(cfg), Nodes: s.nodesInWords(),
		NoGuarantees: !cfg.Scheduler.Rules().SetsGuarantees,
	}
	if window := s.window(); window != nil && len(window.Skip) > 0 {
		setup.Window = "the window after the first " + human.Counted(window.Skip[0], "job")
	} else if window != nil {
		setup.Window = fmt.Sprintf("the window from %v to %v", window.From, *window.To)
	}
	return setup
}

func (s *Scenario) workloadInWords() string {
	var parts []string
	section := &s.Doc.Workload
	if len(section.Trace) > 0 {
		parts = append(parts, human.Printable(filepath.Base(section.Trace[0])))
	}
	if len(section.Trace) > 1 {
		parts = append(parts, human.Counted(len(section.Trace)-1, "more file"))
	}
	if len(section.Jobs) > 0 {
		parts = append(parts, "jobs in the scenario")
	}
	if len(section.Generate) > 0 {
		parts = append(parts, "generated jobs")
	}
	return strings.Join(parts, " and ")
}

// policiesInWords names the scheduler, and of the other policies those that were chosen or that take work back.
func (s *Scenario) policiesInWords(cfg *sim.Config) string {
	var parts []string
	for _, seam := range registry.Seams {
		name := s.choices[seam].entry.Name
		chosen := s.Tree.Get(string(seam)) != nil && seam != registry.Planner
		if name != "" && name != "none" && (chosen || seam == registry.Scheduler || seam == registry.Preemption ||
			seam == registry.Planner && cfg.Gate != nil) {
			parts = append(parts, string(seam)+" "+name)
		}
	}
	return strings.Join(parts, ", ")
}

func (s *Scenario) nodesInWords() string {
	return human.Counted(len(s.Cluster.Nodes), "node") + " with " + s.Cluster.Types.Format(s.Capacity()) + " in all"
}
