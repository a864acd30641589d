package traces

import (
	"math"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

// readDependence takes fields 17 and 18 of a row.
func (line *swfLine) readDependence(row *swfRow) {
	line.preceding, line.think = row.value(swfPreceding), 0
	if think, ok := cluster.FromSeconds(row.value(swfThinkTime)); ok {
		line.think = max(think, 0)
	}
}

// swfPredecessors lets jobs come after earlier ones, and so never in a cycle.
type swfPredecessors struct {
	seen    numberSet
	unusual map[int64]string // the ids that are not their number as it is usually written, such as 007
}

func newSWFPredecessors() *swfPredecessors {
	return &swfPredecessors{numberSet{}, map[int64]string{}}
}

// link makes a row's job come after the one in its field 17. That is a user who waits for a job to end, however it does.
func (p *swfPredecessors) link(r *Reading, job *workload.Job, line *swfLine, at fault.Place) {
	job.After, job.AfterAny, job.Think = nil, false, 0
	number := int64(line.preceding)
	switch {
	case line.preceding <= 0:
	case line.preceding != math.Trunc(line.preceding) || number >= line.rank || !p.seen.has(number):
		r.Repair(at, "preceding job ignored, as no earlier job has its number")
	default:
		id, isUnusual := p.unusual[number]
		if !isUnusual {
			id = strconv.FormatInt(number, 10)
		}
		job.After, job.AfterAny, job.Think = []string{id}, true, line.think
	}
	p.seen.add(line.rank)
	if line.id != strconv.FormatInt(line.rank, 10) {
		p.unusual[line.rank] = line.id
	}
}
