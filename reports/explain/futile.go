package explain

import (
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/planstep/planstep/internal/folder"
)

const (
	fixpointRule = "Hadoop's FifoCandidatesSelector frees amounts, newest container first, on whatever nodes. " +
		"It does not ask whether the waiting request can start there."
	fairRule = "Hadoop's FSPreemptionThread kills what it has marked even if the starved request cannot start, " +
		"and keeps the room from nobody."
	classicFairRule = "Hadoop 2.7's FairScheduler.preemptResources frees memory on whatever nodes, " +
		"and keeps it from nobody."
)

// futileRule names the rule of Hadoop's by which a run may have preempted to no use, and the setting that ends it. It is
// empty for any other run, and where the result's scenario cannot be read.
func futileRule(dir string) string {
	var scenario struct {
		Scheduler  struct{ Quirks bool }
		Preemption struct {
			Name, Form string
			SkipFutile *bool `yaml:"skip_futile"`
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, folder.ScenarioFile))
	if err != nil || yaml.Unmarshal(text, &scenario) != nil {
		return ""
	}
	const remedy = ", victims are chosen so that a request starts."
	switch p := scenario.Preemption; {
	case p.Name == "fixpoint" && scenario.Scheduler.Quirks:
		return fixpointRule + " With scheduler.quirks=false" + remedy
	case p.SkipFutile == nil || *p.SkipFutile:
		return ""
	case p.Name == "fixpoint":
		return fixpointRule + " With preemption.skip_futile=true" + remedy
	case p.Form == "classic":
		return classicFairRule + " With preemption.skip_futile=true" + remedy
	}
	return fairRule + " With preemption.skip_futile=true" + remedy
}
