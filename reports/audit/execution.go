package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/table"
)

// A model is the execution settings that a result states.
type model struct {
	stated       bool
	LaunchDelay  int64   `json:"launch_delay_ms"`
	SlowdownRack float64 `json:"slowdown_rack"`
	SlowdownAny  float64 `json:"slowdown_any"`
	SpreadNodes  float64 `json:"spread_nodes"`
	SpreadRacks  float64 `json:"spread_racks"`
	Attempts     int64   `json:"attempts"` // 0 if tasks cannot fail
}

// A taskRun is the columns of a row that only results with a model have.
type taskRun struct {
	task, granted int64
	slowdown      float64
	atLimit       bool
}

// A gangKey names the containers of a job that were granted as one gang.
type gangKey struct{ attempt, stage, index, granted int64 }

// A placedGang is where the rows show a gang.
type placedGang struct {
	nodes   map[*node]bool
	racks   map[string]bool
	members int64
	slowest float64

	// With both of these, the rows do not tell which members were granted together.
	cutAtGrant, finishedAtGrant bool
}

type taskKey struct{ stage, task int64 }

// A failureCount is how often a task has failed, and when it did so last.
type failureCount struct{ times, last int64 }

func (a *auditor) readModel() error {
	header, err := table.ReadHeader(a.path("containers"))
	text, stated := header.Metadata[table.ExecutionKey]
	if err != nil || !stated {
		return err
	}
	a.model.stated = true
	if err := json.Unmarshal([]byte(text), &a.model); err != nil {
		return fault.At(fault.Place{File: a.path("containers")},
			"the execution settings in the metadata cannot be read; run the scenario again")
	}
	return nil
}

// taskRuns returns a reader of a batch's rows. Without a model every task takes its duration from its start.
func (a *auditor) taskRuns(b *table.Batch) func(row int) taskRun {
	if !a.model.stated {
		return func(int) taskRun { return taskRun{slowdown: 1} }
	}
	task, granted, slowdown := b.Ints("task"), b.Ints("granted_ms"), b.Floats("slowdown")
	atLimit := b.Bools("at_limit")
	return func(i int) taskRun { return taskRun{task[i], granted[i], slowdown[i], atLimit[i]} }
}

// ownSlowdown returns the slowdown of a row that is in no gang.
func (m *model) ownSlowdown(r *row) float64 {
	switch r.locality {
	case "rack":
		return m.SlowdownRack / r.node.speed
	case "any":
		return m.SlowdownAny / r.node.speed
	}
	return 1 / r.node.speed
}

// cutAtGrant reports whether a row ended before its pace could matter. Its gang may be granted again at that instant.
func (r *row) cutAtGrant() bool { return r.end == r.granted && r.outcome != "finished" }

func (r *row) gangKey(s *stage) gangKey {
	return gangKey{r.attempt, r.stage, r.task / s.gang, r.granted}
}

// bookRun notes a task's failure, and its place in its gang.
func (a *auditor) bookRun(r *row, s *stage) {
	j := r.job
	if r.outcome == "failed" {
		if j.failures == nil {
			j.failures = map[taskKey]failureCount{}
		}
		key := taskKey{r.stage, r.task}
		j.failures[key] = failureCount{j.failures[key].times + r.count, max(j.failures[key].last, r.end)}
	}
	if !a.model.stated || s.gang <= 1 || s.service {
		return
	}
	if j.gangs == nil {
		j.gangs = map[gangKey]*placedGang{}
	}
	g := j.gangs[r.gangKey(s)]
	if g == nil {
		g = &placedGang{nodes: map[*node]bool{}, racks: map[string]bool{}}
		j.gangs[r.gangKey(s)] = g
	}
	if r.cutAtGrant() {
		g.cutAtGrant = true
		return
	}
	g.finishedAtGrant = g.finishedAtGrant || r.end == r.granted
	g.nodes[r.node], g.racks[r.node.rack] = true, true
	g.slowest = max(g.slowest, a.model.ownSlowdown(r))
	if !goesOn(r.outcome) {
		g.members += r.count
	}
}

// slowdownOf returns the slowdown that the model gives a row.
func (a *auditor) slowdownOf(r *row, s *stage) float64 {
	if s.service {
		return 1
	} else if s.gang <= 1 {
		return a.model.ownSlowdown(r)
	}
	g, spread := r.job.gangs[r.gangKey(s)], 1.0
	if r.cutAtGrant() || g.cutAtGrant && g.finishedAtGrant {
		return r.slowdown
	}
	nodes, racks := int64(len(g.nodes)), int64(len(g.racks))
	if g.members == s.gang && (nodes < s.fewestNodes || racks < s.fewestRacks) {
		a.breach(Slowdowns, "%v is of a gang on %d nodes in %d racks, which is said to need %d and %d", r, nodes, racks,
			s.fewestNodes, s.fewestRacks)
	}
	if nodes > s.fewestNodes {
		spread = a.model.SpreadNodes
	}
	if racks > s.fewestRacks {
		spread = max(spread, a.model.SpreadRacks)
	}
	return g.slowest * spread
}

// checkRun checks a task's row against the model, and returns from when its launch lets it work.
func (a *auditor) checkRun(r *row, s *stage, run *attempt) (launched int64) {
	if !a.model.stated {
		return 0
	}
	if want := a.slowdownOf(r, s); !agree(r.slowdown, want) {
		a.breach(Slowdowns, "%v has the slowdown %v, and its place gives %v", r, r.slowdown, want)
	}
	interrupted := run.stages[r.stage].interrupted
	switch {
	case r.granted > r.start || r.granted < r.start && !interrupted:
		a.breach(Launches, "%v is said to be granted at %d ms", r, r.granted)
	case r.job.hasMaster && r.granted < run.master.start+a.model.LaunchDelay:
		a.breach(Launches, "%v is granted before its master has launched", r)
	}
	if r.work > s.limit || r.atLimit && (s.limit == never || r.work < s.limit && !interrupted) {
		a.breach(Work, "%v works for %d ms, which its stage's limit_ms and its at_limit do not bear out", r, r.work)
	}
	if s.service || r.inExecutor {
		return 0
	}
	return r.granted + a.model.LaunchDelay
}

// bookWork adds the part of its tasks' durations that a row has done and not lost. Each row's time is rounded to a
// millisecond, and so is the work that a checkpoint keeps.
func (p *progress) bookWork(r *row) {
	if r.slowdown == 1 {
		p.kept += r.count * (r.work - r.lost)
	} else {
		p.kept += r.count * int64(math.Round(float64(r.work-r.lost)/r.slowdown))
		p.rounding += r.count * int64(math.Ceil(1+1/r.slowdown))
	}
	p.atLimit = p.atLimit || r.atLimit
}

// checkFailures wants a job to fail when one of its tasks has used up its attempts.
func (a *auditor) checkFailures(j *job) {
	order := func(x, y taskKey) int { return cmp.Or(cmp.Compare(x.stage, y.stage), cmp.Compare(x.task, y.task)) }
	exhausted := false
	for _, key := range slices.SortedFunc(maps.Keys(j.failures), order) {
		failed := j.failures[key]
		exhausted = exhausted || failed.times == a.model.Attempts
		endsJob := j.state == "failed" && j.claimed.end == failed.last
		if failed.times > a.model.Attempts || failed.times == a.model.Attempts && !endsJob {
			a.breach(Failures, "task %d of stage %d of job %q, which is %s, fails %d times in %d attempts", key.task,
				key.stage, j.id, j.state, failed.times, a.model.Attempts)
		}
	}
	if j.outOfAttempts && !exhausted {
		a.breach(Failures, "job %q failed for a task's attempts, and no task has used them up", j.id)
	}
}
