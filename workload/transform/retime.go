package transform

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/internal/stream"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/demand"
	"github.com/planstep/planstep/workload/generate"
)

// Retime moves the jobs' submissions, and gives them deadlines on a cluster. Only Load needs offered, which is the
// jobs' offered load on that cluster as they are. The transforms must have been checked.
func (t *Transforms) Retime(jobs workload.Source, seed uint64, c *cluster.Cluster, offered float64) workload.Source {
	if t.Load != nil {
		jobs = scaleArrivals(jobs, offered / *t.Load)
	}
	if t.ArrivalScale != nil {
		jobs = scaleArrivals(jobs, *t.ArrivalScale)
	}
	if t.Jitter > 0 {
		jobs = jitter(jobs, t.Jitter, stream.Of(seed, "transform/jitter"))
	}
	if t.Deadlines != nil {
		jobs = change(jobs, t.Deadlines.setter(seed, c))
	}
	return jobs
}

// KeepsWholeSeconds reports whether Retime is sure to leave on whole seconds the jobs that arrive on them.
func (t *Transforms) KeepsWholeSeconds() bool {
	return t.Load == nil && t.Jitter == 0 && (t.ArrivalScale == nil || *t.ArrivalScale == math.Trunc(*t.ArrivalScale))
}

// scaleArrivals multiplies each job's distance from the first.
func scaleArrivals(jobs workload.Source, factor float64) workload.Source {
	var first cluster.Time
	return edit(jobs, func(job *workload.Job, n uint64) (bool, error) {
		if n == 0 {
			first = job.Submit
		}
		submit := cluster.RoundTime(float64(first) + factor*float64(job.Submit-first))
		if submit == cluster.MaxTime {
			return false, fault.New("with the times between submissions multiplied by %.4g, "+
				"job %s arrives after 200 years; raise the load", factor, fault.Quote(job.ID))
		}
		job.Move(submit)
		return true, nil
	})
}

// jitter moves each job by up to most, but not before 0, and restores the order. It holds back only the jobs that a
// later one could still pass. A job with sbatch's --dependency passes none, since Slurm drops a condition on a job that
// it does not know yet.
func jitter(jobs workload.Source, most cluster.Time, key stream.Key) workload.Source {
	var buffered minheap.Heap[cluster.Time, *workload.Job]
	settled, seen := -most, uint64(0) // no job still to come can move before settled
	var latest cluster.Time
	return workload.SourceFunc(func() (*workload.Job, error) {
		for {
			if len(buffered) > 0 && buffered[0].Key <= settled {
				return buffered.Pop(), nil
			} else if settled == cluster.Never {
				return nil, io.EOF
			}
			job, err := jobs.Next()
			if errors.Is(err, io.EOF) {
				settled = cluster.Never
				continue
			} else if err != nil {
				return nil, err
			}
			settled = job.Submit - most
			submit := cluster.RoundTime(max(0, float64(job.Submit)+float64(most)*(2*key.At(seen).Uniform()-1)))
			latest = max(latest, submit)
			if line := job.Attributes.Get("submit_line"); strings.Contains(line, " -d") || strings.Contains(line, "--dep") {
				submit = latest
			}
			job.Move(submit)
			buffered.Push(job.Submit, int64(seen), job)
			seen++
		}
	})
}

func (d *Deadlines) setter(seed uint64, c *cluster.Cluster) func(*workload.Job, uint64) {
	chosen, slack := stream.Of(seed, "transform/deadline"), stream.Of(seed, "transform/slack")
	sizes, t := demand.NewSizer(c), new(demand.Timer)
	alone := func(s *workload.Stage) float64 { // a stage that is wider than the cluster runs in waves
		size, _ := sizes.Of(&s.Container) // the run will say what is wrong with it
		waves := math.Ceil(float64(s.Count) / float64(max(1, sizes.Total().Count(&size))))
		return t.Longest(s) + (waves-1)*t.Mean(s)
	}
	return func(job *workload.Job, n uint64) {
		if job.Deadline == 0 && job.Reservation == nil && job.Program == nil && chosen.At(n).Uniform() < d.Share {
			length := alone
			if job.Executors != nil { // the chain counts their waves
				length = t.Longest
			}
			generate.SetDeadline(job, d.Slack.At(slack.At(n), 2)*demand.Chain(job, length), d.Reserve)
			job.Queue = cmp.Or(d.Queue, job.Queue)
		}
	}
}
