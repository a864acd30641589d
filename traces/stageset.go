package traces

import (
	"slices"
	"strconv"

	"github.com/planstep/planstep/traces/spool"
	"github.com/planstep/planstep/workload"
)

// A stageSet gathers a job's tasks into stages, one for all tasks that differ only in duration and preferred nodes.
type stageSet struct {
	stages []workload.Stage
	index  map[string]int
	like   workload.Stage // from which the key is made
	key    []byte
}

// mostListed is the largest count of like tasks whose places a stageSet lists one by one.
const mostListed = 100

// add takes like.Count tasks of like.Duration.Each. Several at once join only tasks of the same duration, so that a
// count never turns into a list. Very many, and those of a service, join only tasks that prefer the same nodes.
func (s *stageSet) add(like workload.Stage, nodes ...string) {
	if s.index == nil {
		s.index = map[string]int{}
	}
	count, duration := like.Count, like.Duration.Each
	like.Count = 0
	if count == 1 {
		like.Duration.Each = 0
	}
	nodes = slices.DeleteFunc(append([]string{}, nodes...), func(node string) bool { return node == "" })
	listed := count <= mostListed && like.Lifetime == ""
	if !listed && len(nodes) > 0 {
		like.Nodes = nodes
	}
	listed = listed && len(nodes) > 0
	s.like = like
	s.key = spool.Append(s.key[:0], &s.like)
	s.key = strconv.AppendBool(strconv.AppendBool(s.key, count > 1), listed && count > 1)
	i, known := s.index[string(s.key)]
	if !known {
		i, s.stages = len(s.stages), append(s.stages, like)
		s.index[string(s.key)] = i
	}
	stage := &s.stages[i]
	stage.Count += count
	if count == 1 {
		stage.Duration.List = append(stage.Duration.List, duration)
	}
	if listed {
		stage.Places = append(padPlaces(stage.Places, stage.Count-count), slices.Repeat([][]string{nodes}, count)...)
	}
}

// take empties the set and returns its stages.
func (s *stageSet) take() []workload.Stage {
	stages := s.stages
	*s = stageSet{}
	for i := range stages {
		if list := stages[i].Duration.List; list != nil && slices.Min(list) == slices.Max(list) {
			stages[i].Duration = workload.Duration{Each: list[0]}
		}
		if stages[i].Places != nil {
			stages[i].Places = padPlaces(stages[i].Places, stages[i].Count)
		}
	}
	return stages
}

// padPlaces adds tasks without preferences, up to a count.
func padPlaces(places [][]string, count int) [][]string {
	return append(places, slices.Repeat([][]string{{}}, count-len(places))...)
}

// numbered returns map, map2, map3 and so on.
func numbered(name string, earlier int) string {
	if earlier == 0 {
		return name
	}
	return name + strconv.Itoa(earlier+1)
}
