package record

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A pathFinder finds the longest path through a job's stages. It only keeps memory for the next job.
type pathFinder struct {
	stages []sim.StageRecord
	length func(*sim.StageRecord) cluster.Time
	ends   []cluster.Time // by stage, from the job's start; -1 until known
}

// idealTime returns a job's time from start to end if each task starts as soon as the stages before it have finished,
// and is never interrupted: its master's launch, the longest path of delays and longest tasks, and its lingering.
func (f *pathFinder) idealTime(j *sim.JobRecord) cluster.Time {
	path := f.longest(j, func(s *sim.StageRecord) cluster.Time { return s.Delay + s.Longest })
	return min(j.Launch+path+j.Linger, cluster.Never)
}

// estimatedTime returns the longest path of the estimates that the job's user gave, or Never if a stage has none.
func (f *pathFinder) estimatedTime(j *sim.JobRecord) cluster.Time {
	if len(j.Stages) == 0 {
		return cluster.Never
	}
	return f.longest(j, func(s *sim.StageRecord) cluster.Time {
		if s.UserEstimate == 0 {
			return cluster.Never
		}
		return s.UserEstimate
	})
}

func (f *pathFinder) longest(j *sim.JobRecord, length func(*sim.StageRecord) cluster.Time) (longest cluster.Time) {
	f.stages, f.length = j.Stages, length
	f.ends = f.ends[:0]
	for range j.Stages {
		f.ends = append(f.ends, -1)
	}
	for stage := range j.Stages {
		longest = max(longest, f.end(stage))
	}
	return longest
}

func (f *pathFinder) end(stage int) cluster.Time {
	if f.ends[stage] < 0 {
		s := &f.stages[stage]
		var free cluster.Time
		for _, parent := range s.After {
			free = max(free, f.end(parent))
		}
		f.ends[stage] = min(free+f.length(s), cluster.Never)
	}
	return f.ends[stage]
}
