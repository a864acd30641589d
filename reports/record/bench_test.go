package record

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

type idleScheduler struct{ sim.BaseScheduler }

func (*idleScheduler) Schedule() {}

// BenchmarkRecorder writes the tables and the summary of as many one-stage jobs as a large batch log has.
func BenchmarkRecorder(b *testing.B) {
	const jobs = 300_000
	cfg := sim.Config{
		Cluster:   &cluster.Cluster{Types: cluster.Types{{Name: "memory"}, {Name: "vcores"}}},
		Scheduler: new(idleScheduler),
	}
	ids := make([]string, jobs)
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	b.ReportAllocs()
	for b.Loop() {
		r := newRecorder(&cfg, &Output{Dir: b.TempDir()}, func(err error) { b.Error(err) })
		random := rand.New(rand.NewPCG(1, 2))
		job := sim.JobRecord{Queue: "default", Attempts: 1, Deadline: cluster.Never, Stages: make([]sim.StageRecord, 1)}
		waits := []sim.Wait{{Reason: &sim.Reason{Cause: sim.ClusterFull, Setting: "cluster.nodes"}}}
		usage := sim.Usage{Queue: "default"}
		relay, row := newRelay(len(r.types), r.take), sim.ContainerRecord{Allocation: &cluster.Resources{0, 1}}
		for i := range jobs {
			wait := cluster.Time(max(0, random.IntN(20_000)-10_000)) * cluster.Second
			run := cluster.Time(random.IntN(5000)) * cluster.Second
			job.Number, job.ID, job.User, job.Containers = i, ids[i], ids[i/16%500], 1<<random.IntN(10)
			job.End = cluster.Day + cluster.Time(i)*cluster.Minute
			job.Submit, job.Start = job.End-run-wait, job.End-run
			job.FirstTask, job.UsedMS[1] = job.End-run, float64(run)*float64(job.Containers)
			job.Stages[0] = sim.StageRecord{
				Count: job.Containers, Gang: job.Containers, Ready: job.Submit, Work: run,
				Size: *row.Allocation,
			}
			job.Waits, waits[0].Time = waits[:min(1, wait)], wait
			row.Job, row.Count, row.Start, row.End, row.Work = i, job.Containers, job.Start, job.End, run
			usage.Used[1] = int64(job.Containers)
			relay.Containers(&row)
			relay.Job(&job)
			relay.Usage(job.End, &usage)
		}
		relay.close()
		r.usage.close(job.End)
		r.summarize(&sim.Result{End: job.End})
		if err := r.close(); err != nil {
			b.Fatal(err)
		}
	}
}
