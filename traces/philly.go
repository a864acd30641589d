package traces

import (
	"cmp"
	"strings"
	"time"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/workload"
)

var philly = Format{
	Name: "philly", Doc: "cluster_job_log of Microsoft's Philly trace, or an extract with num_gpus",
	Detect: hasKey("submitted_time"), Read: func(r *Reading) error { return r.eachObject(r.readPhillyJob) },
}

// phillyGang returns equal containers with the GPUs that a job had on each of its servers: one for each server, or,
// where those differ, the largest that divide them all.
func phillyGang(servers ...int) workload.Stage {
	total, each := 0, 0
	for _, gpus := range servers {
		total += gpus
		each = gcd(each, gpus)
	}
	if total == 0 {
		return workload.Stage{}
	}
	stage := workload.Stage{Count: total / each, Gang: workload.WholeStage}
	stage.Size = sizeOf(0, 0, float64(each))
	return stage
}

// phillySpread returns the gang of a job whose log does not list servers: the fewest of up to 8 GPUs that share
// its GPUs equally.
func phillySpread(gpus int) workload.Stage {
	each := 8
	for gpus%each != 0 {
		each--
	}
	stage := phillyGang(each)
	stage.Count = gpus / each
	return stage
}

// phillyAttemptGang returns the gang of an attempt. Its count is 0 if the attempt lists no GPU.
func phillyAttemptGang(attempt object) workload.Stage {
	var servers []int
	for _, server := range attempt.children("detail") {
		servers = append(servers, len(server.list("gpus", conf.Scalar)))
	}
	return phillyGang(servers...)
}

func (r *Reading) readPhillyJob(o object) {
	r.Rows++
	job := workload.Job{
		ID: o.text("jobid", "id"), Submit: phillyTime(o, "submitted_time"), Queue: o.text("vc"), User: o.text("user"),
		Attributes: o.attributes("jobid", "id", "submitted_time", "vc", "user", "status", "num_gpus", "runtime"),
	}
	attempts := o.children("attempts")
	gang := phillySpread(o.whole("num_gpus", 0, 0, workload.MaxTasks))
	for i := 0; i < len(attempts) && gang.Count == 0; i++ { // an attempt that lists no GPU is like its neighbour
		gang = phillyAttemptGang(attempts[i])
	}
	logged, open := interval{-1, -1}, false
	for _, attempt := range attempts {
		ran := interval{phillyTime(attempt, "start_time"), phillyTime(attempt, "end_time")}
		if logged.start < 0 {
			logged.start = ran.start
		}
		logged.end = ran.end
		if own := phillyAttemptGang(attempt); own.Count > 0 {
			gang = own
		}
		if !ran.known() {
			open = true
			continue
		}
		gang.Duration.Each = min(ran.length(), cluster.MaxTime)
		job.Stages = appendRun(job.Stages, gang)
	}
	switch {
	case job.Submit < 0:
		r.Skip(o.At, noSubmit)
	case job.Stages == nil:
		r.Skip(o.At, "no attempt with a start and an end")
	case gang.Count == 0:
		r.Skip(o.At, noRequest)
	default:
		if open {
			r.Repair(o.At, "attempt without a start or an end left out")
		}
		for i := range job.Stages {
			job.Stages[i].Duration.Each = r.lasting(o.At, job.Stages[i].Duration.Each)
		}
		job.Logged = workload.NewLog(job.Submit, logged.start, logged.end, logState(o.text("status")))
		r.Add(&job, o.At)
	}
}

// phillyTime returns an instant, or -1 where the log has none.
func phillyTime(o object, key string) cluster.Time {
	text := cmp.Or(o.text(key), "None")
	if text == "None" {
		return -1
	}
	instant, err := time.Parse(time.DateTime, strings.TrimSuffix(strings.Replace(text, "T", " ", 1), "Z"))
	if err != nil {
		o.refuse(key, "a time such as 2017-10-07 01:11:39")
	}
	return cluster.Time(instant.UnixMilli())
}
