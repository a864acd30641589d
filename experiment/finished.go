package experiment

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/sim"
)

// OpenFinished compares results that exist. The result of a run is one variant, and a comparison brings all of its own.
// Of the design it heeds the baseline, the metrics and how to run.
func OpenFinished(design Design, dirs []string) (*Experiment, error) {
	e := blank(design, &scenario.Files{})
	for _, dir := range dirs {
		variants, err := finishedIn(filepath.Clean(dir), len(dirs) > 1)
		if err != nil {
			return nil, err
		}
		e.variants = append(e.variants, variants...)
	}
	if err := e.pairSeeds(); err != nil {
		return nil, err
	}
	if err := e.findSettings(); err != nil {
		return nil, err
	}
	for i, v := range e.variants {
		if slices.ContainsFunc(e.variants[:i], func(other variant) bool { return other.name == v.name }) {
			return nil, fault.At(fault.Place{File: v.name}, "this result is given twice; remove one")
		}
	}
	return e, e.findBaselines()
}

func finishedIn(dir string, several bool) (variants []variant, err error) {
	if _, err := os.Stat(filepath.Join(dir, folder.ExperimentFile)); err != nil {
		_, tree, err := readRun(dir)
		if err != nil {
			return nil, err
		}
		var seed int64
		if err := (conf.Decoder{}).Decode(tree.Get("seed"), &seed); err != nil {
			return nil, err
		}
		return []variant{{name: dir, finished: map[int64]string{seed: dir}}}, nil
	}
	c, err := reports.ReadComparison(dir)
	if err != nil {
		return nil, err
	}
	trials, err := reports.ReadTrials(dir)
	if err != nil {
		return nil, err
	}
	for _, old := range c.Variants {
		v := variant{name: old.Name, finished: map[int64]string{}}
		if several {
			v.name = dir + " " + old.Name
		}
		for _, trial := range trials {
			if trial.Variant == old.Name && trial.Error == "" {
				v.finished[trial.Seed] = filepath.Join(dir, trial.Folder)
			}
		}
		variants = append(variants, v)
	}
	return variants, nil
}

// readRun returns the summary and the scenario of a run's result.
func readRun(dir string) (*reports.Summary, *conf.Node, error) {
	summary, err := reports.ReadSummary(dir)
	if err != nil {
		return nil, nil, err
	}
	tree, err := scenario.Settings(scenario.Inputs{File: filepath.Join(dir, folder.ScenarioFile)})
	return summary, tree, err
}

// pairSeeds keeps the seeds that every variant has.
func (e *Experiment) pairSeeds() error {
	e.seeds = slices.Sorted(maps.Keys(e.variants[0].finished))
	most := 0
	for _, v := range e.variants {
		e.seeds = slices.DeleteFunc(e.seeds, func(seed int64) bool { return v.finished[seed] == "" })
		most = max(most, len(v.finished))
	}
	if len(e.seeds) == 0 {
		return fault.New("the results have no seed in common, so their differences would mix the settings with " +
			"chance; run them with the same --seed")
	}
	if len(e.seeds) < most {
		e.finishedNotes = append(e.finishedNotes, "Only the seeds that all results have are compared.")
	}
	e.design.Seeds = len(e.seeds)
	return nil
}

// findSettings gives each variant its values of the keys in which the scenarios differ.
func (e *Experiment) findSettings() error {
	var trees []*conf.Node
	var keys []string
	versions := map[string]bool{}
	for _, v := range e.variants {
		dir := v.finished[e.seeds[0]]
		e.inputs[filepath.Join(dir, folder.SummaryFile)] = true
		summary, tree, err := readRun(dir)
		if err != nil {
			return err
		}
		versions[summary.Version] = true
		trees = append(trees, tree)
		keys = append(keys, conf.Differences(trees[0], tree)...)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		for i, tree := range trees {
			if value := tree.Find(key); value != nil {
				e.variants[i].settings = append(e.variants[i].settings, scenario.Setting{Key: key, Value: brief(value)})
			}
		}
	}
	if len(versions) > 1 {
		e.finishedNotes = append(e.finishedNotes, "The results were made by different versions of Planstep.")
	}
	return nil
}

// brief returns a value or, for one that would not fit a table's cell, its name or its hash.
func brief(value *conf.Node) *conf.Node {
	const longest = 80
	switch text := value.String(); {
	case len(text) <= longest:
		return value
	case value.Kind == conf.Map && value.Name() != "":
		return conf.NewScalar(value.Name(), value.At)
	default:
		return conf.NewScalar(fmt.Sprintf("#%.4x", sha256.Sum256([]byte(text))), value.At)
	}
}

// copyFinished puts the tables of a run that was made before into the experiment's folder, which thus stands alone.
func (e *Experiment) copyFinished(r *run) (*reports.Summary, error) {
	from := r.variant.finished[r.seed]
	text, err := os.ReadFile(filepath.Join(from, folder.SummaryFile))
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(append(text, r.variant.name...))
	copy(r.key[:], sum[:])
	path := filepath.Join(e.draft.Name, r.folder())
	if summary, missing := reports.ReadSummary(path); missing == nil {
		return summary, nil
	}
	if err := e.draft.AddRun(r.folder(), func(dir string) error { return copyResult(from, dir) }); err != nil {
		return nil, err
	}
	return reports.ReadSummary(path)
}

func copyResult(from, to string) error {
	for _, name := range append(folder.Tables(from), folder.ScenarioFile, folder.SummaryFile) {
		file, err := os.Create(filepath.Join(to, name))
		if err != nil {
			return err
		}
		if err := cmp.Or(copyFile(file, filepath.Join(from, name)), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// completeDigests works out from a result's table of jobs the digests that its summary lacks, if any.
func completeDigests(summary *reports.Summary, dir string) error {
	m := summary.Metrics
	leavesOut := m.PoliciesMoveSubmits() && m["measured.jobs"] < m["jobs.finished"]
	if summary.FinishedDigests != nil && !leavesOut {
		return nil
	}
	finished, unmeasured := map[string]reports.Digest{}, map[string]reports.Digest{}
	summary.FinishedDigests, summary.UnmeasuredDigests = finished, unmeasured
	return table.Read(filepath.Join(dir, "jobs.arrow"), func(b *table.Batch) error {
		ids, queues, reasons := b.Texts("id"), b.Texts("queue"), b.Texts("reason")
		var measured []any
		if leavesOut {
			measured = b.Cells("measured")
		}
		for i, state := range b.Texts("state") {
			if state != "finished" {
				continue
			}
			job, queue := reports.DigestOf(ids[i], reasons[i] == sim.CutAtLimit), queues[i]
			finished[queue] = finished[queue].Plus(job)
			if leavesOut && measured[i] == any(false) {
				unmeasured[queue] = unmeasured[queue].Plus(job)
			}
		}
		return nil
	})
}
