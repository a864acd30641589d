package split

import (
	"slices"

	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/reports/internal/result"
)

// figures are those of one group in one run.
type figures struct {
	metrics reports.Metrics
	digest  reports.Digest // of the jobs that finished
}

// A jobSet gathers the jobs of one group.
type jobSet struct {
	counts   jobstats.Counts
	measured []jobstats.Sample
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
		sets[label].add(job, measured.Contains(job.Submit))
	})
	groups := map[Label]figures{}
	for label, set := range sets {
		groups[label] = set.figures()
	}
	return groups, err
}

func (s *jobSet) add(job *result.Job, inSpan bool) {
	s.counts.Add(&job.Job)
	if inSpan {
		s.measured = append(s.measured, job.Sample())
	}
}

func (s *jobSet) figures() figures {
	const chunk = 1024
	m := reports.Metrics{}
	s.counts.Measure(m)
	jobstats.Measure(m, slices.Chunk(s.measured, chunk))
	return figures{m, s.counts.Digest}
}
