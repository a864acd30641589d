package slurm

import (
	"slices"
	"sort"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/policies/slurm/state"
	"github.com/planstep/planstep/sim"
)

// running is the jobs that run.
type running struct {
	byEnd     []runningJob              // in order
	byOverdue minheap.Heap[int64, *job] // some have ended
	evicted   []*job                    // in this second, and not yet gone from their nodes
	spots     []sim.Spot
	started   []*sim.Container // by the latest grant
}

// An occupant is a running job in the order in which backfill expects those to end, and then of submission.
type occupant struct {
	planned int64
	number  int
}

func (o occupant) before(other occupant) bool {
	return o.planned < other.planned || o.planned == other.planned && o.number < other.number
}

func (j *job) occupant() occupant { return occupant{j.planned, j.Number} }

// A runningJob has beside a job what a forecast reads first.
type runningJob struct {
	occupant
	onlyNode int // -1 if it has several
	job      *job
}

// take takes a job's part out of a node's room, or with the sign -1 puts it back.
func (n *node) take(p *part, sign int64) {
	n.free.add(p.room, -sign)
	for k, amount := range p.gres {
		n.freeGres[k] -= sign * amount
	}
}

// start starts a job on the chosen nodes.
func (s *Scheduler) start(j *job, p *partition, d *need, nodes []int) {
	s.dequeue(j)
	j.phase, j.reason, j.limitedBy, j.whole = active, nil, false, d.whole
	j.Start, j.Partition, j.Nodes = s.now, &p.Partition, slices.Clone(nodes)
	j.Allocated = s.amountsOn(j, d, nodes)
	if s.linear {
		j.Allocated[state.GPU] = 0
	}
	j.nodeSet = j.nodeSet[:0].AppendSorted(nodes)
	j.due = s.now + j.lengthIn(p)
	j.planned, j.overdue = min(j.due, s.now+j.prediction), never
	if j.LimitIn(&p.Partition) != never {
		j.overdue = j.due + s.overTime
	}
	j.parts, s.spots = make([]part, len(nodes)), s.spots[:0]
	for k, i := range nodes {
		a := s.askOn(j, d, k)
		j.parts[k] = s.partOn(d, a, &s.nodes[i])
		j.parts[k].node = i
		j.parts[k].gres = s.gresOn(d, &j.parts[k])
		s.spots = append(s.spots, sim.Spot{Node: s.nodes[i].sim, Count: a.tasks})
	}
	s.occupy(j, 1)
	s.listRunning(j)
	s.byOverdue.Push(j.overdue, int64(j.Number), j)
	s.accounting.started(j)
	s.change()
	s.grant(j, p)
}

// grant has the engine start the job's containers, with all that the job is allocated beyond them.
func (s *Scheduler) grant(j *job, p *partition) {
	if j.byQueue && j.Sim.Queue() != p.leaf {
		s.engine.Move(j.Sim, p.leaf)
	}
	s.started = s.started[:0]
	s.engine.Grant(j.request, s.spots...)
	size, k := j.request.Size(), 0
	for _, c := range s.started {
		if k == len(s.spots) || c.Node() != s.spots[k].Node || !c.Running() {
			continue
		}
		var allocated cluster.Resources
		allocated[cluster.Memory] = j.parts[k].memory
		allocated[cluster.Vcores] = j.parts[k].cpus * s.types.cpuScale
		asked := size.Times(s.spots[k].Count)
		if t := s.types.gpu; t >= 0 && size[t]%s.types.gpuScale == 0 { // the rest of a shared GPU is not shown
			allocated[t] = j.parts[k].gpus * s.types.gpuScale
		}
		if extra := allocated.Max(asked).Minus(asked); !extra.IsZero() {
			s.engine.Enlarge(c, extra)
		}
		k++
	}
}

// occupy books a job's parts on its nodes, or with the sign -1 frees them.
func (s *Scheduler) occupy(j *job, sign int64) {
	j.array.countRunning(int(sign))
	for k := range j.parts {
		p := &j.parts[k]
		n := &s.nodes[p.node]
		n.take(p, sign)
		for _, pool := range n.pools {
			pool.free.add(p.room, -sign)
		}
		n.jobs += int(sign)
		s.busy.Put(p.node, n.jobs > 0)
		s.shared.Put(p.node, n.jobs > 1)
		s.full.Put(p.node, n.free.cores == 0)
		if j.whole {
			s.whole.Flip(p.node)
		}
		s.touch(p.node)
	}
}

// placeByEnd returns where a job is among the running ones, or belongs.
func (s *Scheduler) placeByEnd(j *job) int {
	return sort.Search(len(s.byEnd), func(i int) bool { return !s.byEnd[i].before(j.occupant()) })
}

// endingBy returns how many running jobs are expected to end by a second.
func (s *Scheduler) endingBy(second int64) int {
	return sort.Search(len(s.byEnd), func(i int) bool { return s.byEnd[i].planned > second })
}

func (s *Scheduler) listRunning(j *job) {
	r := runningJob{j.occupant(), -1, j}
	if len(j.parts) == 1 {
		r.onlyNode = j.parts[0].node
	}
	s.byEnd = slices.Insert(s.byEnd, s.placeByEnd(j), r)
	s.noteOccupant(j, true)
}

func (s *Scheduler) unlistRunning(j *job) {
	i := s.placeByEnd(j)
	s.byEnd = slices.Delete(s.byEnd, i, i+1)
	s.noteOccupant(j, false)
}

// stop ends a job's run, or its wait.
func (s *Scheduler) stop(j *job) {
	if j.phase == active {
		s.occupy(j, -1)
		s.unlistRunning(j)
		j.failed = j.failed || s.now > j.overdue
	} else {
		s.dequeue(j)
	}
	s.accounting.ended(j, s.now)
	j.phase = stopped
	s.change()
}

// forgetOrRequeue follows stop.
func (s *Scheduler) forgetOrRequeue(j *job) {
	s.wanted = true
	if !j.left {
		s.requeue(j)
		return
	}
	j.phase = ended
	s.releaseDependents(j)
	s.gone = append(s.gone, j.Number)
	if len(s.gone) > len(s.jobs)/2 {
		s.dropEndedJobs()
	}
}

// hearEnd follows the end of a job that the controller has not brought about, or the loss of its containers.
func (s *Scheduler) hearEnd(j *job) {
	if j.phase != active && j.phase != pending {
		return
	}
	s.stop(j)
	if !j.left && !s.requeues(j) {
		j.left, j.failed = true, true
		s.engine.Fail(j.Sim, "it lost its containers, and may not be requeued (scheduler.job_requeue, --no-requeue)")
	}
	s.forgetOrRequeue(j)
}

func (s *Scheduler) requeues(j *job) bool { return s.options.JobRequeue && !j.flags.noRequeue }

// requeueDelay is how long a requeued job waits, so that its old credential has expired.
const requeueDelay = 121

// requeue makes a job that was stopped pending again.
func (s *Scheduler) requeue(j *job) {
	s.entries.dropStale()
	if len(j.places) > 1 {
		s.entries.dropLater(j)
	}
	j.interrupted, j.noted = false, nil
	j.Submit, j.Begin, j.Eligible = s.now, s.now+requeueDelay, s.now+requeueDelay
	s.layOut(j)
	s.findNeeds(j)
	j.Expected = j.Asked
	j.reason = &beforeBegin
	s.makePending(j)
}

// nextCutOff returns the next second in which a running job is cut off, unless it ends before.
func (s *Scheduler) nextCutOff() int64 {
	if len(s.byOverdue) > 2*len(s.byEnd)+1024 {
		s.byOverdue = s.byOverdue[:0]
		for _, r := range s.byEnd {
			s.byOverdue.Push(r.job.overdue, int64(r.job.Number), r.job)
		}
	}
	for len(s.byOverdue) > 0 {
		if j := s.byOverdue[0].Item; j.phase == active && j.overdue == s.byOverdue[0].Key {
			return min(s.boot+ceilDiv(j.overdue-s.boot, cutOffPeriod)*cutOffPeriod, never)
		}
		s.byOverdue.Pop()
	}
	return never
}

// cutOffOverdue ends the jobs that are past their limits and OverTimeLimit.
func (s *Scheduler) cutOffOverdue() {
	for s.nextCutOff() <= s.now {
		j := s.byOverdue.Pop()
		if j.interrupted && !j.left { // it will be heard of in this second
			continue
		}
		s.evict(j)
		j.failed = true
		if !j.left {
			j.left = true
			s.engine.CutOff(j.request, cluster.Time(j.overdue+cutOffPeriod-s.now)*cluster.Second)
		}
	}
}

// evict stops a job that the controller itself ends. Its nodes are clearing, and its dependents still wait.
func (s *Scheduler) evict(j *job) {
	s.stop(j)
	for _, i := range j.Nodes {
		s.clearing.Add(i)
	}
	s.evicted = append(s.evicted, j)
}

// finishClearing follows a pass, by when the evicted jobs have left their nodes.
func (s *Scheduler) finishClearing() {
	for _, j := range s.evicted {
		s.forgetOrRequeue(j)
	}
	if len(s.evicted) > 0 {
		s.evicted = nil
		clear(s.clearing)
	}
}
