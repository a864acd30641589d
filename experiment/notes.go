package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
)

const (
	windowAdvice      = "workload.window.length, so that each seed replays another part of the trace"
	trueDurationsNote = "The policies in %s were told how long jobs would really run, which no real scheduler knows."
)

// variantNotes are told once, with the variants to which they apply in place of %s.
var variantNotes = []struct {
	format  string
	applies func(*reports.Variant) bool
}{
	{
		"Seeds make no difference in %s, so there are no intervals. To get some, set " + windowAdvice + ".",
		func(v *reports.Variant) bool {
			return v.Runs-v.Failed > 1 && !hasIntervals(*v)
		},
	},
	{
		"Some jobs did not finish in %s. Waits and slowdowns cover only those that did.",
		func(v *reports.Variant) bool {
			return v.Mean("jobs.finished") < v.Mean("jobs.total") && v.Means().Packed() == ""
		},
	},
	{
		"The jobs that finished, or were measured, in %s are not the baseline's, so no difference with a † is called significant.",
		(*reports.Variant).HasDifferentJobs,
	},
	{
		trueDurationsNote,
		func(v *reports.Variant) bool { return v.Mean(reports.ToldTrueDuration) > 0 },
	},
	{
		"Utilization above 1 in %s is oversubscription of a type that the scheduler does not enforce.",
		func(v *reports.Variant) bool {
			means := v.Means()
			return slices.ContainsFunc(means.Types(), means.Oversubscribed)
		},
	},
	{
		"Some runs failed in %s, and are left out; runs.csv has their errors.",
		func(v *reports.Variant) bool { return v.Failed > 0 },
	},
}

// notes says where the figures are weaker than they look.
func (e *Experiment) notes(c *reports.Comparison) []string {
	notes := append(e.clusterNotes(),
		slices.Concat(e.stepNotes(), e.loadNotes(), e.sacctNotes(), e.siblingNotes(), e.withinNotes(), e.finishedNotes)...)
	packs := slices.ContainsFunc(c.Variants, func(v reports.Variant) bool { return v.Means().Packed() != "" })
	hasAny := slices.ContainsFunc(c.Variants, hasIntervals)
	if len(c.Seeds) == 1 {
		notes = append(notes, "With one seed there are no intervals. Add --seeds and, for a fixed trace, "+windowAdvice+".")
	} else if note := e.coverageNote(); note != "" && hasAny && !packs {
		notes = append(notes, note)
	}
	for _, note := range variantNotes {
		var names []string
		for i := range c.Variants {
			if note.applies(&c.Variants[i]) {
				names = append(names, c.Variants[i].Name)
			}
		}
		if names != nil {
			notes = append(notes, fmt.Sprintf(note.format, nameVariants(names, len(c.Variants))))
		}
	}
	return notes
}

// coverageNote says what the intervals of a trace cover. Those of generated jobs cover all that is left to chance.
func (e *Experiment) coverageNote() string {
	switch first := &e.variants[0]; {
	case first.windows > 0:
		return fmt.Sprintf("Each seed replays another of the workload's %d windows, so the intervals cover how its "+
			"periods differ.", first.windows)
	case first.hasTrace:
		return "The intervals cover only what the seed draws on this one trace, such as jitter, and not how its " +
			"periods differ, which is often far more. To cover that, set " + windowAdvice + "."
	}
	return ""
}

// clusterNotes describe the clusters that nobody stated. The sizing rule makes one, unless variants ask for nodes of
// several sizes.
func (e *Experiment) clusterNotes() []string {
	var clusters []string
	users := map[string][]string{}
	for _, v := range e.variants {
		if v.chosenCluster != "" && users[v.chosenCluster] == nil {
			clusters = append(clusters, v.chosenCluster)
		}
		users[v.chosenCluster] = append(users[v.chosenCluster], v.name)
	}
	notes := []string{}
	for _, cluster := range clusters {
		who := nameVariants(users[cluster], len(e.variants))
		notes = append(notes, fmt.Sprintf("The cluster of %s, under every seed: %s.", who, cluster))
	}
	return notes
}

// stepNotes name the variants whose step is not the first one's, unless they state it.
func (e *Experiment) stepNotes() (notes []string) {
	first := &e.variants[0]
	var steps []cluster.Time
	users := map[cluster.Time][]string{}
	for _, v := range e.variants {
		if v.step == first.step || v.values()["step"] != "" || first.values()["step"] != "" {
			continue
		}
		if users[v.step] == nil {
			steps = append(steps, v.step)
		}
		users[v.step] = append(users[v.step], v.name)
	}
	for _, step := range steps {
		notes = append(notes, fmt.Sprintf("The step is %v in %s, but %v in variant %s, so differences include the "+
			"wait for a step. To give all the same, set step.",
			step, nameVariants(users[step], len(e.variants)), first.step, fault.Quote(first.name)))
	}
	return notes
}

// loadNotes name the variants whose jobs arrive at another pace than their baseline's only because workload.load
// follows the cluster.
func (e *Experiment) loadNotes() []string {
	var names []string
	var none cluster.Resources
	for _, v := range e.variants {
		if base := e.variants[v.baseline].loadedOn; v.loadedOn != base && v.loadedOn != none && base != none {
			names = append(names, v.name)
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("The cluster of %s is not the baseline's, and workload.load scales the arrivals to "+
		"each cluster, so a larger one is as busy. For the same arrivals on all, set workload.arrival_scale instead.",
		nameVariants(names, len(e.variants)))}
}

// sacctNotes tell if the choice of scheduler has also changed the jobs of Slurm's log.
func (e *Experiment) sacctNotes() []string {
	users := map[string][]string{}
	for _, v := range e.variants {
		users[v.sacctSize] = append(users[v.sacctSize], v.name)
	}
	if users["asked"] == nil || users["allocated"] == nil {
		return nil
	}
	return []string{fmt.Sprintf("Jobs have the size that they asked for in %s, and the one that they were allocated in "+
		"%s. If the log's two differ, so does the work; to give all the same, set workload.sacct.size.",
		nameVariants(users["asked"], len(e.variants)), nameVariants(users["allocated"], len(e.variants)))}
}

// sameScenarioNotes names the variants that come to the same run as an earlier one, since their differences of 0 do
// not show that the varied key has no effect. The runs are those of one seed.
func sameScenarioNotes(runs []run) []string {
	first := map[runKey]string{}
	var names []string
	var original string
	for _, r := range runs {
		if earlier, known := first[r.key]; known {
			names, original = append(names, r.variant.name), cmp.Or(original, earlier)
		} else if r.err == nil {
			first[r.key] = r.variant.name
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("The resolved scenario of %s is that of an earlier one, %s. If they were meant to "+
		"differ, see whether another setting, such as --nodes or --node-size, overrides the varied key.",
		nameVariants(names, len(runs)), fault.Quote(original))}
}

func nameVariants(names []string, all int) string {
	switch len(names) {
	case 1:
		return "variant " + fault.Quote(names[0])
	case all:
		return "all variants"
	}
	return fmt.Sprintf("variant %s and %s", fault.Quote(names[0]), human.Counted(len(names)-1, "other"))
}

func hasIntervals(v reports.Variant) bool {
	for _, e := range v.Metrics {
		if e.Low != nil {
			return true
		}
	}
	return false
}
