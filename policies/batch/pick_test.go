package batch_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/batch"
	"github.com/planstep/planstep/sim"
)

// picked are the results of RLScheduler's README (Zhang et al., SC 2020), and of an independent model for wfp3 and
// unicep as they are defined: trace, backfilling and order, then slowdown, utilization, total wait and picks.
const picked = `Lublin-1 false fcfs 7273.77 0.657 2644002440 10240
Lublin-1 false wfp3-published 19753.53 0.747 5082318828 10240
Lublin-1 false unicep-published 22274.74 0.691 7208259102 10240
Lublin-1 false sjf 277.35 0.762 461485491 10240
Lublin-1 false f1 258.37 0.816 205164364 10240
Lublin-1 false wfp3 337.34 0.796 977062860 10240
Lublin-1 false unicep 381.71 0.663 488289151 10240
Lublin-1 true fcfs 235.82 0.868 272631477 1581
Lublin-1 true wfp3-published 133.87 0.864 197142554 2604
Lublin-1 true unicep-published 307.23 0.883 336940936 1368
Lublin-1 true sjf 73.31 0.778 360115816 5378
Lublin-1 true f1 75.07 0.840 133600746 4915
Lublin-1 true wfp3 126.50 0.892 318472973 3755
Lublin-1 true unicep 103.10 0.828 192922846 3869
Lublin-2 false fcfs 7842.47 0.404 1859242343 10240
Lublin-2 false wfp3-published 9523.18 0.543 1976454797 10240
Lublin-2 false unicep-published 11265.31 0.510 2497196748 10240
Lublin-2 false sjf 787.89 0.562 246552140 10240
Lublin-2 false f1 698.34 0.478 264124086 10240
Lublin-2 true fcfs 247.61 0.587 102433656 2642
Lublin-2 true wfp3-published 318.35 0.583 133515692 2867
Lublin-2 true unicep-published 379.59 0.587 151962662 2657
Lublin-2 true sjf 91.99 0.593 61636097 4274
Lublin-2 true f1 148.25 0.552 78777267 3379`

// pickOrders have S for the submit time in the file, from which the reader has subtracted the first.
var pickOrders = map[string]string{
	"fcfs": "arrival", "sjf": "shortest", "wfp3": "wfp3",
	"f1":               "log10(estimate) * vcores + 870 * log10(S)",
	"unicep":           "-(wait + 1e-15) / (log2(vcores + 1e-15) * estimate)",
	"wfp3-published":   "((S + 1) / estimate)^3 * vcores",
	"unicep-published": "(S + 1) / (log2(vcores + 1e-15) * estimate)",
}

func TestPublishedResultsOfPick(t *testing.T) {
	traces := map[string][2]string{
		"Lublin-1": {"swf/lublin_256.swf.gz", "(submit + 5094)"},
		"Lublin-2": {"papers/lublin_256_new2.swf.gz", "(submit + 139)"},
	}
	for line := range strings.Lines(picked) {
		row := strings.Fields(line)
		t.Run(strings.Join(row[:3], "/"), func(t *testing.T) {
			t.Parallel()
			trace := traces[row[0]]
			text := fmt.Sprintf("scheduler: {name: pick, backfill: %s, order: '%s'}\n", row[1],
				strings.ReplaceAll(pickOrders[row[2]], "S", trace[1])) +
				"workload: {window: {skip: [1981, 2756, 4299, 8850, 3316, 2714, 5228, 7762, 4022, 7085]}, first: 1024}"
			var slowdown, utilization, wait, picks float64
			for seed := 1; seed <= 10; seed++ {
				record := simtest.Run(t,
					simtest.Load(t, text, "workload.trace="+simtest.Corpus(t, trace[0]), fmt.Sprint("seed=", seed)))
				var work, lastStart float64
				for _, j := range record.Jobs {
					run := (j.End - j.Start).Seconds()
					slowdown += max(1, (j.End-j.Submit).Seconds()/max(run, 10)) / 10240
					wait += (j.Start - j.Submit).Seconds()
					work += run * float64(j.Stages[0].Count)
					lastStart = max(lastStart, j.Start.Seconds())
				}
				utilization += work / 256 / (lastStart - record.Jobs[0].Submit.Seconds()) / 10
				picks += record.Figures["pick.picks"]
			}
			got := fmt.Sprintf("%.2f %.3f %.0f %.0f", slowdown, utilization, wait, picks)
			if want := strings.Join(row[3:], " "); got != want {
				t.Errorf("slowdown, utilization, total wait and picks are %s, want %s", got, want)
			}
		})
	}
}

// A pickModel is RLScheduler's loop written plainly.
type pickModel struct {
	free, now                int
	coming, queue, isRunning []*poolJob
}

func (m *pickModel) takeEvent() {
	var first *poolJob
	for _, j := range m.isRunning {
		if first == nil || j.start+j.run < first.start+first.run {
			first = j
		}
	}
	if len(m.coming) > 0 && (first == nil || m.coming[0].submit <= first.start+first.run) {
		m.now, m.queue = m.coming[0].submit, append(m.queue, m.coming[0])
		m.coming = m.coming[1:]
		return
	}
	m.now = first.start + first.run
	m.free += first.width
	m.isRunning = slices.DeleteFunc(m.isRunning, func(j *poolJob) bool { return j == first })
}

func (m *pickModel) start(j *poolJob) {
	j.start = m.now
	m.free -= j.width
	m.isRunning = append(m.isRunning, j)
	m.queue = slices.DeleteFunc(m.queue, func(other *poolJob) bool { return other == j })
}

func (m *pickModel) shadowTime(pick *poolJob) (at int) {
	byEnd := func(a, b *poolJob) int { return a.start + a.estimate - b.start - b.estimate }
	free := m.free
	for _, j := range slices.SortedFunc(slices.Values(m.isRunning), byEnd) {
		if free < pick.width {
			free, at = free+j.width, j.start+j.estimate
		}
	}
	return at
}

func (m *pickModel) simulate(key func(*poolJob) float64, backfill bool) {
	for len(m.queue)+len(m.coming) > 0 {
		for len(m.queue) == 0 {
			m.takeEvent()
		}
		slices.SortStableFunc(m.queue, func(a, b *poolJob) int { return cmp.Compare(key(a), key(b)) })
		pick := m.queue[0]
		for shadow := m.shadowTime(pick); pick.width > m.free; m.takeEvent() {
			if !backfill {
				continue
			}
			slices.SortStableFunc(m.queue, func(a, b *poolJob) int { return a.submit - b.submit })
			for _, j := range slices.Clone(m.queue) {
				if j.width <= m.free && m.now+j.estimate < shadow {
					m.start(j)
				}
			}
		}
		m.start(pick)
	}
}

// TestPickMatchesThePlainModel has many events at one instant, equal keys, and jobs that outlive their estimates.
func TestPickMatchesThePlainModel(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		m := &pickModel{free: 12}
		size := simtest.OneOf(r, "vcores: %d", "vcores: 1, gang: true, count: %d")
		text := "cluster: {nodes: {vcores: 12}}\nworkload:\n  overrun: continue\n  jobs:\n"
		for i, submit := 0, 0; i < 30; i, submit = i+1, submit+r.IntN(3) {
			j := &poolJob{submit: submit, run: 1 + r.IntN(6), width: 1 + r.IntN(1+r.IntN(12))}
			j.estimate = max(1, j.run+r.IntN(3)*(r.IntN(5)-1))
			m.coming = append(m.coming, j)
			text += fmt.Sprintf("  - {submit: %d, stages: {"+size+", duration: %d, estimate: %d}}\n", submit, j.width,
				j.run, j.estimate)
		}
		keys := map[string]func(*poolJob) float64{
			"arrival":      func(*poolJob) float64 { return 0 },
			"shortest":     func(j *poolJob) float64 { return float64(j.estimate) },
			"wait*-vcores": func(j *poolJob) float64 { return float64((m.now - j.submit) * -j.width) },
		}
		order, backfill := simtest.OneOf(r, "arrival", "shortest", "wait*-vcores"), seed%4 > 0
		jobs := m.coming
		m.simulate(keys[order], backfill)
		settings := []string{"scheduler=pick", "scheduler.order=" + order, fmt.Sprint("scheduler.backfill=", backfill)}
		for i, got := range simtest.Run(t, simtest.Load(t, text, settings...)).Jobs {
			if got.Start != cluster.Time(jobs[i].start)*cluster.Second {
				t.Fatalf("seed %d, %v: job %d starts at %v, want %d s\n%s", seed, settings, i, got.Start, jobs[i].start,
					text)
			}
		}
	}
}

func TestAChooserMakesEveryPick(t *testing.T) {
	var shown []string
	last := func(queue []*sim.Request, fits func(*sim.Request) bool) int {
		for _, r := range queue {
			shown = append(shown, fmt.Sprint(r.Job().Engine().Now(), " ", r.Job().ID(), " ", fits(r)))
		}
		return len(queue) - 1
	}
	batch.RegisterChooser("last", func() batch.Chooser { return last })
	s := simtest.Load(t, `scheduler: {name: pick, order: last}
cluster: {nodes: {vcores: 4}}
workload:
  jobs:
    - {id: a, stages: {vcores: 4, duration: 10}}
    - {id: b, submit: 1, stages: {vcores: 3, duration: 10}}
    - {id: c, submit: 2, stages: {vcores: 1, duration: 10}}
    - {id: d, submit: 3, stages: {vcores: 2, duration: 10}}
`)
	simtest.Run(t, s)
	want := []string{"0s a true", "1s b false", "10s c true", "10s d false", "20s c true"}
	if !slices.Equal(shown, want) {
		t.Errorf("it is shown %q, want %q", shown, want)
	}
}
