package jobstats

import (
	"slices"

	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/sim"
)

var states = [...]string{"finished", "failed", "rejected", "unfinished"}

// Counts count jobs, measured or not, by how they ended.
type Counts struct {
	Digest reports.Digest // of those that finished

	total, cut int
	byState    [len(states)]int
}

// Add counts a job.
func (c *Counts) Add(j *Job) {
	c.total++
	if i := slices.Index(states[:], j.State); i >= 0 {
		c.byState[i]++
	}
	if j.Cut() {
		c.cut++
	}
	if j.Finished() {
		c.Digest = c.Digest.Plus(reports.DigestOf(j.ID, j.Reason == sim.CutAtLimit))
	}
}

// Merge counts the jobs of another set too.
func (c *Counts) Merge(other *Counts) {
	c.Digest = c.Digest.Plus(other.Digest)
	c.total += other.total
	c.cut += other.cut
	for i, count := range other.byState {
		c.byState[i] += count
	}
}

// Measure sets the metrics jobs.*.
func (c *Counts) Measure(m reports.Metrics) {
	m["jobs.total"], m["jobs.cut"] = float64(c.total), float64(c.cut)
	for i, state := range states {
		m["jobs."+state] = float64(c.byState[i])
	}
}
