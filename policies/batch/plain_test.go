package batch_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/sim"
)

func TestScenarios(t *testing.T) { simtest.Golden(t, "testdata/*.txtar") }

// A poolJob is a job of the plain model: whole seconds on a pool of processors.
type poolJob struct {
	number, submit, run, estimate, width int
	start                                int // -1 until it starts
	booked                               int // conservative's; -1 without a booking
}

// expectedEnd doubles an estimate that the job has outlived. These jobs are too short for the steps of a minute and
// more.
func (j *poolJob) expectedEnd(now int) int {
	estimate := j.estimate
	for j.start+estimate <= now {
		estimate *= 2
	}
	return j.start + estimate
}

// A poolModel is the batch schedulers written plainly: every second, and every job looked at in each pass.
type poolModel struct {
	processors, now int
	jobs            []*poolJob
}

func (m *poolModel) waiting(order string) (jobs []*poolJob) {
	for _, j := range m.jobs {
		if j.submit <= m.now && j.start < 0 {
			jobs = append(jobs, j)
		}
	}
	key := func(j *poolJob) float64 {
		return map[string]float64{
			"shortest": float64(j.estimate), "smallest-area": float64(j.estimate * j.width),
			"wfp3": -math.Pow(float64(m.now-j.submit)/float64(j.estimate), 3) * float64(j.width),
		}[order]
	}
	slices.SortStableFunc(jobs, func(a, b *poolJob) int { return cmp.Compare(key(a), key(b)) })
	return jobs
}

// freeAt returns the processors that are expected to be free at a time from now on.
func (m *poolModel) freeAt(t int) int {
	free := m.processors
	for _, j := range m.jobs {
		if j.start >= 0 && j.start+j.run > m.now && j.expectedEnd(m.now) > t || j.start < 0 && j.booked >= 0 &&
			j.booked <= t && t < j.booked+j.estimate {
			free -= j.width
		}
	}
	return free
}

func (m *poolModel) pass(scheduler, order, backfillOrder string) {
	for _, head := range m.waiting(order) {
		if head.width <= m.freeAt(m.now) {
			head.start = m.now
			continue
		}
		if scheduler == "easy" {
			m.backfill(head, backfillOrder)
		}
		if scheduler != "fifo" {
			return
		}
	}
}

func (m *poolModel) backfill(head *poolJob, order string) {
	shadow := m.now
	for m.freeAt(shadow) < head.width {
		shadow++
	}
	for _, j := range m.waiting(order) {
		if j.width <= m.freeAt(m.now) && (m.now+j.estimate <= shadow || m.freeAt(shadow)-j.width >= head.width) {
			j.start = m.now
		}
	}
}

func (m *poolModel) book(j *poolJob, start int) {
	j.booked = -1
	for t := start; t < start+j.estimate; t++ {
		if m.freeAt(t) < j.width {
			start = t + 1
		}
	}
	j.booked = start
}

// rebook books the jobs again in the order of their starts, none earlier than it was.
func (m *poolModel) rebook() {
	jobs := slices.DeleteFunc(m.waiting("arrival"), func(j *poolJob) bool { return j.booked < 0 })
	slices.SortStableFunc(jobs, func(a, b *poolJob) int { return a.booked - b.booked })
	starts := make([]int, len(jobs))
	for i, j := range jobs {
		starts[i], j.booked = j.booked, -1
	}
	for i, j := range jobs {
		m.book(j, starts[i])
	}
}

func (m *poolModel) any(test func(*poolJob) bool) bool { return slices.ContainsFunc(m.jobs, test) }

func (m *poolModel) simulate(scheduler, order, backfillOrder string) {
	overran := false
	for ; m.any(func(j *poolJob) bool { return j.start < 0 }); m.now++ {
		completed := m.any(func(j *poolJob) bool { return j.start >= 0 && j.start+j.run == m.now })
		submitted := m.any(func(j *poolJob) bool { return j.submit == m.now })
		if scheduler != "conservative" {
			if completed || submitted {
				m.pass(scheduler, order, backfillOrder)
			}
			continue
		}
		overran = overran || m.any(func(j *poolJob) bool {
			return j.start >= 0 && j.start+j.run > m.now && j.expectedEnd(m.now-1) == m.now
		})
		if overran &&
			(completed || submitted || m.any(func(j *poolJob) bool { return j.start < 0 && j.booked == m.now })) {
			m.rebook()
			overran, completed = false, true
		}
		for _, j := range m.waiting(backfillOrder) {
			if completed && j.booked >= 0 {
				m.book(j, m.now)
			}
		}
		for _, j := range m.waiting(order) {
			if j.booked < 0 {
				m.book(j, m.now)
			}
		}
		for _, j := range m.waiting(order) {
			if j.booked == m.now {
				j.start = m.now
			}
		}
	}
}

// TestSchedulersMatchThePlainModel runs each workload on a pool, on nodes, and beside a job of another size, which
// makes EASY follow the room of each node.
func TestSchedulersMatchThePlainModel(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		m := &poolModel{processors: 12}
		text, overruns := "workload:\n  overrun: continue\n  jobs:\n", seed%3 == 0
		for i, submit := 0, 1; i < 25; i, submit = i+1, submit+r.IntN(2+2*int(seed%2)) {
			j := &poolJob{number: i, submit: submit, run: 1 + r.IntN(9), width: 1 + r.IntN(1+r.IntN(12)), start: -1,
				booked: -1}
			j.estimate = j.run + r.IntN(3)*r.IntN(5)
			if overruns && r.IntN(3) == 0 {
				j.estimate = 1 + r.IntN(j.run)
			}
			if i > 0 && seed%2 == 0 && r.IntN(4) > 0 { // a series of like jobs
				j.width, j.estimate = m.jobs[i-1].width, m.jobs[i-1].estimate
				j.run = min(j.run, j.estimate)
			}
			m.jobs = append(m.jobs, j)
			text += fmt.Sprintf("  - {id: j%d, submit: %d, stages: [{count: %d, gang: true, vcores: 1, duration: %d, estimate: %d}]}\n", i, submit, j.width, j.run, j.estimate)
		}
		text += simtest.OneOf(r, "", "  - {stages: [{vcores: 2, duration: 0, estimate: 1}]}\n")
		text += simtest.OneOf(r, "cluster: {nodes: {vcores: 12}}\n", "cluster: {nodes: {count: 4, vcores: 3}}\n")
		text += "placer: " + simtest.OneOf(r, "first-fit", "spread", "random") + "\n"
		orders := []string{"arrival", "shortest", "smallest-area", "wfp3"}
		scheduler := simtest.OneOf(r, "fifo", "fcfs", "easy", "easy", "conservative", "conservative")
		if scheduler == "conservative" && overruns { // the model breaks ties between bookings by arrival
			orders = orders[:1]
		}
		order, backfillOrder := simtest.OneOf(r, orders...), simtest.OneOf(r, orders...)
		written := order
		if r.IntN(2) == 0 {
			written = map[string]string{"arrival": "submit", "shortest": "estimate", "smallest-area": "estimate*vcores",
				"wfp3": "-(wait/estimate)^3*vcores"}[order]
		}
		settings := []string{"scheduler=" + scheduler, "scheduler.order=" + written,
			"scheduler.backfill_order=" + backfillOrder}
		record := simtest.Run(t, simtest.Load(t, text, settings...))
		m.simulate(scheduler, order, backfillOrder)
		for _, j := range m.jobs {
			if got := record.Find(fmt.Sprint("j", j.number)).Start; got != cluster.Time(j.start)*cluster.Second {
				t.Fatalf("seed %d, %v: j%d starts at %v, want %d s\n%s", seed, settings, j.number, got, j.start, text)
			}
		}
	}
}

// plainFIFO grants one gang at a time to the first job, or that with the least memory, and looks at every node for it.
type plainFIFO struct {
	sim.BaseScheduler
	engine      *sim.Engine
	leastMemory bool
	jobs        []*sim.Job // in order of entry
	runnable    map[*sim.Job]bool
}

func (p *plainFIFO) JobEntered(j *sim.Job) {
	p.jobs = append(p.jobs, j)
	p.admit()
}

func (p *plainFIFO) JobLeft(j *sim.Job) {
	p.jobs = slices.DeleteFunc(p.jobs, func(other *sim.Job) bool { return other == j })
	delete(p.runnable, j)
	p.admit()
}

// admit lets each job run in turn that takes no queue past its max_running.
func (p *plainFIFO) admit() {
	for _, j := range p.jobs {
		within := true
		for q := j.Queue(); q != nil; q = q.Parent() {
			running := 0
			for other := range p.runnable {
				if q.Parent() == nil || strings.HasPrefix(other.Queue().Path()+".", q.Path()+".") {
					running++
				}
			}
			within = within && (q.Spec().MaxRunning == nil || running < *q.Spec().MaxRunning)
		}
		if within {
			p.runnable[j] = true
		}
	}
}

func (p *plainFIFO) Start(e *sim.Engine) error {
	p.engine, p.runnable = e, map[*sim.Job]bool{}
	return nil
}

func (p *plainFIFO) Schedule() {
	for p.grantOne() {
	}
}

func (p *plainFIFO) grantOne() bool {
	jobs := slices.DeleteFunc(slices.Collect(p.engine.Jobs()), func(j *sim.Job) bool { return !p.runnable[j] })
	if p.leastMemory {
		slices.SortStableFunc(jobs,
			func(a, b *sim.Job) int { return cmp.Compare(a.Used()[cluster.Memory], b.Used()[cluster.Memory]) })
	}
	for _, j := range jobs {
		for _, r := range j.Requests() {
			nodes := slices.Clone(p.engine.Nodes())
			slices.SortStableFunc(nodes, func(a, b *sim.Node) int { return int(r.Locality(a)) - int(r.Locality(b)) })
			var spots []sim.Spot
			left := r.Gang()
			for _, n := range nodes {
				if count := min(left, r.RoomOn(n)); count > 0 {
					spots, left = append(spots, sim.Spot{Node: n, Count: count}), left-count
				}
			}
			if r.Waiting() > 0 && left == 0 {
				p.engine.Grant(r, spots...)
				return true
			}
		}
	}
	return false
}

func TestFIFOMatchesThePlainModel(t *testing.T) {
	features := simtest.AllFeatures()
	features.Locality = false // the order among preferred racks is the engine's own
	for seed := range uint64(150) {
		text, leastMemory := simtest.Random(seed, features), seed%2 == 0
		s := simtest.Load(t, text, "scheduler.max_master_share=1",
			"scheduler.order="+map[bool]string{false: "arrival", true: "used_memory"}[leastMemory])
		got := simtest.Run(t, s)
		want := simtest.Run(t, s, func(cfg *sim.Config) { cfg.Scheduler = &plainFIFO{leastMemory: leastMemory} })
		if got.Schedule(false) != want.Schedule(false) {
			t.Fatalf("seed %d:\n%s\nfifo:\n%s\nthe plain model:\n%s", seed, text, got.Schedule(false),
				want.Schedule(false))
		}
	}
}

func TestRandomScenariosPassTheAuditAndSkipNothingThatMatters(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 0))
		settings := []string{
			"scheduler=" + simtest.OneOf(r, "fifo", "fcfs", "easy", "conservative"),
			"scheduler.order=" + simtest.OneOf(r, "arrival", "shortest", "wfp3", "share"),
			"scheduler.event_order=" + simtest.OneOf(r, "per-step", "per-event"),
			"placer=" + simtest.OneOf(r, "heartbeat", "first-fit", "best-fit", "spread", "tetris", "random"),
			"step=" + simtest.OneOf(r, "1s", "700ms", "5s"),
			"estimator=" + simtest.OneOf(r, "limit", "{name: formula, prediction: 10}"), // which some tasks outlive
		}
		s := simtest.Load(t, simtest.Random(seed, simtest.AllFeatures()), settings...)
		simtest.Audit(t, s)
		if got, want := simtest.Run(t, s), simtest.Run(t, s, simtest.EveryStep); got.Stopped == "" &&
			got.Schedule(false)+got.Outcomes() != want.Schedule(false)+want.Outcomes() {
			t.Fatalf("seed %d, %v: skipping steps changes the run:\n%s", seed, settings, diff.Diff("every",
				[]byte(want.Schedule(false)+want.Outcomes()), "skipping", []byte(got.Schedule(false)+got.Outcomes())))
		}
	}
}
