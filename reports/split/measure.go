package split

import (
	"slices"

	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/reports/internal/result"
)

// figures are those of one group in one run.
type figures struct {
	metrics  reports.Metrics
	coverage reports.Coverage
}

// A jobSet gathers the jobs of one group.
type jobSet struct {
	counts     jobstats.Counts
	measured   []jobstats.Sample
	unmeasured jobstats.Counts // see [reports.Coverage]
}

func (g *grouping) measure(run *result.Run) (map[Label]figures, error) {
	labels, err := g.labels(run)
	if err != nil {
		return nil, err
	}
	measured, err := run.MeasuredSpan()
	if err != nil {
		return nil, err
	}
	sets, row := map[Label]*jobSet{}, 0
	err = run.EachJob(func(job *result.Job) {
		label := *labels[row]
		row++
		if g.keeps != nil && !g.keeps(job.Queue, job.Submit) {
			return
		}
		if sets[label] == nil {
			sets[label] = new(jobSet)
		}
		set := sets[label]
		set.counts.Add(&job.Job)
		if measured.Contains(job.Submit) {
			set.measured = append(set.measured, job.Sample())
		} else if run.Metrics.PoliciesMoveSubmits() {
			set.unmeasured.Add(&job.Job)
		}
	})
	groups := map[Label]figures{}
	for label, set := range sets {
		groups[label] = set.figures()
	}
	return groups, err
}

func (s *jobSet) figures() figures {
	const chunk = 1024
	m := reports.Metrics{}
	s.counts.Measure(m)
	jobstats.Measure(m, slices.Chunk(s.measured, chunk))
	return figures{m, reports.Coverage{Finished: s.counts.Digest, Unmeasured: s.unmeasured.Digest}}
}
