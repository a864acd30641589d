package charts

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/result"
)

// figures reads the large tables once for all charts.
func (s *runData) figures() (*Set, error) {
	backlog, spreads, causes := s.newBacklog(), make([]spread, len(s.groups.list)), s.newCauses()
	gantt, queues := s.newGantt(), s.newQueueChart()
	heat, err := s.newHeatMap()
	if err != nil {
		return nil, err
	}
	plan, err := s.newPlanChart()
	if err != nil {
		return nil, err
	}
	log, err := s.newLogCharts()
	if err != nil {
		return nil, err
	}
	deadlines, err := newDeadlineCounts(s.Run, len(s.groups.list))
	if err != nil {
		return nil, err
	}
	err = s.eachJob(func(job *result.Job, group int) {
		log.add(job)
		backlog.add(job, group)
		gantt.addJob(job)
		if s.measures(job, s.measured) {
			spreads[group].add(job)
			deadlines.add(job, group)
		}
		if s.contains(job.Submit) {
			causes.groupOf.Set(job.Key, uint8(group+1))
		}
	})
	if err != nil {
		return nil, err
	}
	readers := []func(*containers){queues.add, gantt.add, heat.add, plan.add}
	for _, step := range []func() error{
		causes.read, gantt.choose, s.readIdle,
		func() error { return s.readContainers(readers...) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	set := new(Set)
	if log != nil {
		set.Figures, err = log.figures()
		if err != nil {
			return nil, err
		}
	}
	distributions, err := s.distributions(spreads)
	if err != nil {
		return nil, err
	}
	set.Figures = append(set.Figures, s.packing()...)
	set.Figures = append(set.Figures, s.utilization(), queues.figure(), backlog.figure(), distributions, causes.figure())
	set.Figures = append(set.Figures, deadlineFigures(s.groups.names(), deadlines.rows, "each queue's")...)
	switch {
	case !s.Has("containers"):
		set.Notes = append(set.Notes,
			"The run kept no containers.arrow, so there is no heat map of the nodes and no preemption is shown.")
	case heat == nil:
		set.Notes = append(set.Notes, "The cluster is a single node or pool, so there is no heat map of the nodes.")
	default:
		set.Figures = append(set.Figures, heat.figure())
	}
	set.Figures = append(set.Figures, gantt.figure())
	if plan != nil {
		set.Figures = append(set.Figures, plan.figure())
	}
	return set, nil
}

// containers is a batch of containers.arrow.
type containers struct {
	job, node, count, start, end []int64
	allocation                   [][]float64 // by type
	group                        []int       // -1 in a row that is not shown
	takenBack                    []int       // the rows that are shown and ended in a preemption
}

// addTo books what a row uses of one type.
func (c *containers) addTo(l *level, row, t int) {
	l.add(cluster.Time(c.start[row]), cluster.Time(c.end[row]), float64(c.count[row])*c.allocation[t][row])
}

// readContainers comes after eachJob. In a window it also replaces the use that came from the coarse buckets of
// usage.arrow.
func (s *runData) readContainers(readers ...func(*containers)) error {
	if !s.Has("containers") {
		return nil
	}
	if s.windowed() {
		s.used = s.newLevels()
		readers = append(readers, s.addUse)
	}
	var c containers
	return s.Read("containers", func(b *table.Batch) {
		c.job, c.node, c.count = b.Ints("job"), b.Ints("node"), b.Ints("count")
		c.start, c.end = b.Ints("start_ms"), b.Ints("end_ms")
		c.allocation = s.amounts(b, "")
		c.group = c.group[:0]
		c.takenBack = c.takenBack[:0]
		for _, job := range c.job {
			c.group = append(c.group, int(s.groupOf.Get(int(job)))-1)
		}
		if s.Metrics["preemption.containers"] > 0 {
			for row, outcome := range b.Texts("outcome") {
				if result.TakenBack(outcome) && c.group[row] >= 0 {
					c.takenBack = append(c.takenBack, row)
				}
			}
		}
		for _, read := range readers {
			read(&c)
		}
	})
}

func (s *runData) addUse(c *containers) {
	for row, group := range c.group {
		for t := 0; group >= 0 && t < len(s.used); t++ {
			c.addTo(s.used[t][group], row, t)
		}
	}
}
