package sim

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// Attained returns how long the job has run, in all its attempts: the longest chain of its stages, each counting the
// mean time for which its tasks have had their whole allocation.
func (j *Job) Attained() cluster.Time { return j.longestChain((*Request).attainedMS) }

// Remaining returns how long the job is still expected to run: the longest chain of its stages, each counting the mean
// of what its tasks have left of their prediction, as corrected. Work that was lost must be done again.
func (j *Job) Remaining() cluster.Time { return j.longestChain((*Request).remainingMS) }

// AttainedService returns what the job's containers have been allocated of a resource type so far, times the seconds:
// GPU-seconds, for example. The type is a place in [cluster.Types].
func (j *Job) AttainedService(typ int) float64 {
	e, ms := j.engine, 0.0
	if j.ledger.cuts != nil {
		ms = j.ledger.cuts.shrunkMS[typ]
	}
	for i := range j.requests {
		r := &j.requests[i]
		ms += r.usedMS * float64(r.shape.size[typ])
		for c := range r.Containers() {
			ms += c.unrecordedMS() * float64(c.Allocation()[typ])
		}
	}
	return ms / float64(e.types[typ].Scale()) / 1000
}

// RemainingService is AttainedService for what the job's tasks have left of their prediction.
func (j *Job) RemainingService(typ int) float64 {
	var ms float64
	for i := range j.stages() {
		if r := &j.requests[i]; r.shape.size[typ] > 0 {
			ms += r.remainingMS() * float64(r.shape.size[typ])
		} else if j.pool != nil {
			ms += r.remainingMS() * float64(j.pool.request.shape.size[typ]) / float64(j.pool.cores)
		}
	}
	return ms / float64(j.engine.types[typ].Scale()) / 1000
}

// unrecordedMS is the time of all of c's containers since their allocation last changed.
func (c *Container) unrecordedMS() float64 {
	since := c.start
	if c.timing != nil {
		since = c.timing.since
	}
	return float64(c.request.engine.now-since) * float64(c.count)
}

func (r *Request) attainedMS() float64 {
	ms := r.usedMS
	for c := range r.Containers() {
		if c.taken() == nil {
			ms += c.unrecordedMS()
		}
	}
	for t := range r.tasksInExecutors {
		ms += float64(r.engine.now - t.since)
	}
	return ms
}

func (r *Request) remainingMS() float64 {
	predicted := r.Prediction()
	// beyond is what a task has left, if it has so much of its true duration to do. Only the work done shows.
	beyond := func(task int, toDo cluster.Time) float64 {
		done := max(r.duration(task)-toDo, 0)
		if done >= predicted && toDo > 0 {
			return float64(r.Corrected(done) - done)
		}
		return float64(max(predicted-done, 0))
	}
	ms := float64(predicted) * float64(r.stage.Count-r.finished-r.running-r.reruns.count)
	for _, again := range r.reruns.ranges {
		for task := again.task; task < again.task+again.count; task++ {
			ms += beyond(task, again.work)
		}
	}
	for c := range r.Containers() {
		toDo := c.work - c.Progress()
		if r.executes {
			toDo = c.timing.run.left - cluster.Time(math.Round(float64(c.Progress())/c.Slowdown()))
		}
		ms += beyond(int(c.task), toDo) * float64(c.count)
	}
	for t := range r.tasksInExecutors {
		ms += beyond(t.taken.task, t.run.left-cluster.Time(math.Round(float64(t.progress())/t.run.slowdown)))
	}
	return ms
}

// longestChain returns the largest sum, along a chain of stages, of their totals for each task.
func (j *Job) longestChain(totalMS func(*Request) float64) cluster.Time {
	var known map[*Request]float64
	var through func(r *Request) float64
	through = func(r *Request) float64 {
		ms, ok := known[r]
		if ok {
			return ms
		}
		for _, parent := range r.Parents() {
			ms = max(ms, through(parent))
		}
		ms += totalMS(r) / float64(max(r.stage.Count, 1)) * float64(r.inWaves(1))
		if r.edges != nil {
			if known == nil {
				known = map[*Request]float64{}
			}
			known[r] = ms
		}
		return ms
	}
	var longest float64
	for i := range j.stages() {
		longest = max(longest, through(&j.requests[i]))
	}
	return cluster.Time(math.Round(min(longest, lastInstant)))
}
