package sim

import (
	"cmp"

	"github.com/planstep/planstep/cluster"
)

// Gang returns how many containers the next grant must have at least. A gang that was cut short starts again without
// the tasks that had finished.
func (r *Request) Gang() int {
	if r.gang == 1 || r.reruns.count == 0 {
		return r.gang
	}
	return r.firstShortGang()
}

func (r *Request) firstShortGang() int {
	if r.gang < r.stage.Count {
		for _, tasks := range r.reruns.gangs(r.gang) {
			return tasks
		}
	}
	return r.reruns.count
}

// A Gang names containers that were granted together, and that all end if one is cut short. It can be a map's key.
// The zero Gang is that of a container that stands alone.
type Gang struct {
	request     *Request
	index, size int
	start       cluster.Time
}

// Size returns how many containers started together.
func (g Gang) Size() int { return max(g.size, 1) }

// Gang returns the gang to which the containers belong.
func (c *Container) Gang() Gang {
	r := c.request
	index := int(c.task) / r.gang
	size := cmp.Or(r.shortGangs[index], r.gang)
	if size == 1 {
		return Gang{}
	}
	return Gang{r, index, size, c.start}
}

// noteShortGangs precedes the grant of count tasks, of which those that run again may be less than whole gangs.
func (r *Request) noteShortGangs(count int) {
	if r.shortGangs == nil {
		r.shortGangs = map[int]int{}
	}
	for gang, tasks := range r.reruns.gangs(r.gang) {
		if count <= 0 {
			return
		}
		r.shortGangs[gang] = tasks
		count -= tasks
	}
}

// wholeGangs reports whether the first count waiting tasks end where a gang does.
func (r *Request) wholeGangs(count int) bool {
	for _, tasks := range r.reruns.gangs(r.gang) {
		if count < tasks {
			return count == 0
		}
		count -= tasks
	}
	return count%r.gang == 0
}

func (r *Request) withinGang(task, most int) int {
	if r.gang == 1 {
		return most
	}
	return min(most, r.gang-task%r.gang)
}
