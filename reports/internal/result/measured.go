package result

import (
	"os"
	"path/filepath"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/folder"
)

// A Span is a closed interval of time.
type Span struct{ From, To cluster.Time }

// Contains reports whether a time is in the span.
func (s Span) Contains(t cluster.Time) bool { return s.From <= t && t <= s.To }

// MeasuredSpan returns the submit times of the jobs that are neither in the warm-up nor in the cool-down. Unlike the
// column measured, it also tells of jobs that did not finish, and of results that lack that column.
func (r *Run) MeasuredSpan() (Span, error) {
	if r.Metrics["measured.left_out"] == 0 {
		return Span{0, cluster.Never}, nil
	}
	path := filepath.Join(r.Dir, folder.ScenarioFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return Span{}, err
	}
	tree, err := conf.ParseYAML(text, path)
	if err != nil {
		return Span{}, err
	}
	var warmUp, coolDown cluster.Time
	for key, into := range map[string]*cluster.Time{"results.warmup": &warmUp, "results.cooldown": &coolDown} {
		if node := tree.Find(key); node != nil {
			if err := (conf.Decoder{}).Decode(node, into); err != nil {
				return Span{}, err
			}
		}
	}
	if warmUp+coolDown == 0 {
		return Span{0, cluster.Never}, nil
	}
	first, last := cluster.Never, cluster.Time(0)
	err = r.EachJob(func(job *Job) {
		submitted := job.Submit
		if job.Dependency != cluster.Never {
			submitted -= job.Dependency
		}
		first, last = min(first, submitted), max(last, job.Submit)
	})
	return Span{first + warmUp, last - coolDown}, err
}
