package audit

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/table"
)

const never = table.Null

// A job is what its row claims, and what the other tables show.
type job struct {
	id, state string
	hasReason bool
	submit    int64
	attempts  int64
	stages    []stage

	claimed, seen jobTotals
	lastStart     int64
	last          attempt
	earlier       map[int64]*attempt
	hasMaster     bool

	gangs         map[gangKey]*placedGang
	failures      map[taskKey]failureCount
	outOfAttempts bool // so its reason says

	dependence    *dependence
	waitedForJobs int64 // by its causes

	pool        *pool // nil without executors
	claimedIdle []float64
}

type jobTotals struct {
	start, firstTask, end          int64
	containers, preempted, pending int64
	seconds                        []float64
}

type stage struct {
	after                    []int
	count, gang, ready, work int64
	slowStart                bool
	service                  bool // its tasks end by the clock, so they may do less than their work, and end while they wait
	shape                    int32
	label                    string

	limit, fewestNodes, fewestRacks int64 // under an execution model
}

var (
	states = strings.Fields("finished failed rejected unfinished")
	causes = strings.Fields(`reservation_window node_queue node_size application_limit master_limit queue_maximum user_limit label
		logged cluster_full gang fragmentation locality another_jobs_turn heartbeat plan_step dependency
		not_eligible partition_limit`)
)

func (j *job) hasService() bool {
	return slices.ContainsFunc(j.stages, func(s stage) bool { return s.service })
}

func (a *auditor) readJobs() error {
	a.jobKeys = map[int64]*job{}
	return a.read("jobs", func(b *table.Batch) {
		keys, ids, state, reason := b.Ints("job"), b.Texts("id"), b.Texts("state"), b.Texts("reason")
		submit, start := b.Ints("submit_ms"), b.Ints("start_ms")
		firstTask, end := b.Ints("first_task_ms"), b.Ints("end_ms")
		attempts, containers := b.Ints("attempts"), b.Ints("containers")
		preempted, pending := b.Ints("preempted"), b.Ints("pending_ms")
		seconds, dependence := a.amounts(b, "", "_s"), dependences(b)
		var idle amounts
		if a.has("tasks") {
			idle = a.amounts(b, "idle_", "_s")
		}
		for i, key := range keys {
			a.Jobs++
			if a.jobKeys[key] != nil {
				a.breach(States, "job %q has a second row, %d", ids[i], b.First+i)
				continue
			}
			j := &job{
				id: ids[i], state: state[i], hasReason: reason[i] != "", submit: submit[i], attempts: attempts[i],
				claimed: jobTotals{start[i], firstTask[i], end[i], containers[i], preempted[i], pending[i], nil},
				seen:    jobTotals{start: never, firstTask: never, seconds: make([]float64, len(seconds))},
			}
			j.dependence = dependence(i)
			j.outOfAttempts = strings.HasSuffix(reason[i], "(execution.task_failures.attempts)")
			for _, column := range seconds {
				j.claimed.seconds = append(j.claimed.seconds, column[i])
			}
			for _, column := range idle {
				j.claimedIdle = append(j.claimedIdle, column[i])
			}
			a.jobKeys[key] = j
			a.jobs = append(a.jobs, j)
		}
	})
}

func (a *auditor) readStages() error {
	err := a.read("stages", func(b *table.Batch) {
		keys, index, after, slowStart := b.Ints("job"), b.Ints("stage"), b.Lists("after"), b.Bools("slow_start")
		count, gang, ready := b.Ints("count"), b.Ints("gang"), b.Ints("ready_ms")
		work, sizes := b.Ints("work_ms"), a.amounts(b, "", "")
		service := make([]bool, len(keys))
		if b.Has("has_lifetime") { // older results have no services
			service = b.Bools("has_lifetime")
		}
		label := make([]string, len(keys))
		if a.shared != nil {
			label = b.Texts("label")
		}
		var limit, fewestNodes, fewestRacks []int64
		if a.model.stated {
			limit, fewestNodes, fewestRacks = b.Ints("limit_ms"), b.Ints("fewest_nodes"), b.Ints("fewest_racks")
		}
		for i, key := range keys {
			j := a.jobKeys[key]
			if j == nil || index[i] != int64(len(j.stages)) {
				a.breach(Keys, "stages row %d is stage %d of job %d, which does not exist or has another stage next",
					b.First+i, index[i], key)
				continue
			}
			s := stage{
				after: after[i], count: count[i], gang: gang[i], ready: ready[i], work: work[i],
				slowStart: slowStart[i], service: service[i], shape: a.shape(sizes.vector(i)), label: label[i],
			}
			if a.model.stated {
				s.limit, s.fewestNodes, s.fewestRacks = limit[i], fewestNodes[i], fewestRacks[i]
			}
			j.stages = append(j.stages, s)
			a.readPool(b, i, j)
		}
	})
	for _, j := range a.jobs {
		j.last.stages = make([]progress, len(j.stages))
		isMissing := func(parent int) bool { return parent < 0 || parent >= len(j.stages) }
		for i := range j.stages {
			if s := &j.stages[i]; slices.ContainsFunc(s.after, isMissing) {
				a.breach(Keys, "stage %d of job %q comes after %v, and not all of those exist", i, j.id, s.after)
				s.after = nil
			}
		}
	}
	return err
}

func (a *auditor) readWaits() error {
	return a.read("waits", func(b *table.Batch) {
		keys, cause, wait := b.Ints("job"), b.Texts("cause"), b.Ints("wait_ms")
		for i, key := range keys {
			switch j := a.jobKeys[key]; {
			case j == nil:
				a.breach(Keys, "waits row %d is of job %d, which does not exist", b.First+i, key)
			case wait[i] < 0 || wait[i] == never || !slices.Contains(causes, cause[i]):
				a.breach(Waits, "waits row %d books %d ms to %q, which is no time or no cause", b.First+i, wait[i],
					cause[i])
			case cause[i] == "dependency":
				j.waitedForJobs += wait[i]
			default:
				j.seen.pending += wait[i]
			}
		}
	})
}

func (a *auditor) checkJobs() error {
	for _, j := range a.jobs {
		a.checkState(j)
		a.checkWaits(j)
		a.checkIdle(j)
		if j.pool != nil {
			a.checkPool(j)
		}
		if j.dependence != nil || j.waitedForJobs > 0 {
			a.checkDependence(j)
		}
		if j.failures != nil || j.outOfAttempts {
			a.checkFailures(j)
		}
		for t, claimed := range j.claimed.seconds {
			if !agree(claimed, j.seen.seconds[t]) {
				a.breach(ResourceSeconds, "job %q claims %v %s_s, and its containers used %v", j.id, claimed,
					a.types[t], j.seen.seconds[t])
			}
		}
		for number, run := range j.eachAttempt {
			a.checkAttempt(j, number, run)
		}
	}
	return a.ctx.Err()
}

func (a *auditor) checkState(j *job) {
	switch claimed, seen := &j.claimed, &j.seen; {
	case !slices.Contains(states, j.state):
		a.breach(States, "job %q has the unknown state %q", j.id, j.state)
	case j.state != "finished" && !j.hasReason:
		a.breach(States, "job %q is %s without a reason", j.id, j.state)
	case (j.state == "unfinished") != (claimed.end == never):
		a.breach(States, "job %q is %s, and only unfinished jobs have no end", j.id, j.state)
	case j.submit < 0 || j.submit == never || j.submit > min(claimed.end, seen.start):
		a.breach(States, "job %q starts or ends before it is submitted at %d ms", j.id, j.submit)
	case j.state == "rejected" && seen.start != never:
		a.breach(States, "job %q is rejected, and has containers", j.id)
	case claimed.start != seen.start || claimed.firstTask != seen.firstTask:
		a.breach(States, "job %q has a start_ms or first_task_ms that is not that of its containers", j.id)
	case seen.end > claimed.end ||
		j.state == "finished" && seen.start != never && seen.end != claimed.end && !a.unseenMasters && !j.hasService():
		a.breach(States, "job %q ends at %d ms, and its last container at %d", j.id, claimed.end, seen.end)
	case claimed.containers != seen.containers:
		a.breach(States, "job %q claims %d containers, and has %d", j.id, claimed.containers, seen.containers)
	case claimed.preempted < seen.preempted: // it may claim more, for those that were suspended
		a.breach(States, "job %q claims %d preempted containers, and has %d", j.id, claimed.preempted, seen.preempted)
	}
}

func (a *auditor) checkWaits(j *job) {
	least, most := int64(0), j.claimed.end-j.submit
	if j.state == "finished" && j.seen.start != never && !j.hasService() && j.pool == nil { // executors may never come
		most = j.lastStart - j.submit
	}
	for i, p := range j.last.stages {
		if ready := j.stages[i].ready; !p.interrupted && ready != never && j.pool == nil {
			least = max(least, p.lastStart-ready)
		}
	}
	if j.attempts == 1 && j.hasMaster {
		least = max(least, j.seen.start-j.submit)
	}
	if j.seen.pending != j.claimed.pending {
		a.breach(Waits, "job %q was pending for %d ms, and its causes add up to %d", j.id, j.claimed.pending,
			j.seen.pending)
	} else if j.seen.pending < least || j.seen.pending > most {
		a.breach(Waits, "job %q was pending for %d ms, and its containers allow %d to %d", j.id, j.seen.pending, least,
			most)
	}
}

// checkUsage compares the area under the queues' usage with the containers.
func (a *auditor) checkUsage() error {
	areas := make([]float64, len(a.types))
	err := a.read("usage", func(b *table.Batch) {
		starts, ends := b.Ints("start_ms"), b.Ints("end_ms")
		for t, used := range a.amounts(b, "used_", "") {
			for i := range used {
				areas[t] += used[i] * float64(ends[i]-starts[i]) / msPerSecond
			}
		}
	})
	for t, area := range areas {
		used := 0.0
		for _, j := range a.jobs {
			used += j.seen.seconds[t]
		}
		if !agree(area, used) {
			a.breach(ResourceSeconds, "usage.arrow adds up to %v %s_s, and the containers to %v", area, a.types[t],
				used)
		}
	}
	return err
}
