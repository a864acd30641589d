package batch_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
)

// A nodeJob is a gang of the plain model on nodes. Sizes are vcores and GiB.
type nodeJob struct {
	submit, run, estimate, count int
	size                         [2]int
	label                        string

	start, promised int
	on              []int // containers by node; nil without a booking
	started         bool
}

// A nodeModel is conservative backfilling written plainly: a table of each node's free room in each second.
type nodeModel struct {
	labels []string
	free   [][horizon][2]int
	now    int
}

const horizon = 700

func (m *nodeModel) add(j *nodeJob, from, sign int) {
	for n, count := range j.on {
		for t := from; t < j.start+j.estimate; t++ {
			m.free[n][t][0] += sign * count * j.size[0]
			m.free[n][t][1] += sign * count * j.size[1]
		}
	}
}

// firstFit returns a job's containers by node if it started at a time, or nil.
func (m *nodeModel) firstFit(j *nodeJob, start int) []int {
	on, left := make([]int, len(m.free)), j.count
	for n := range m.free {
		if j.label != "*" && j.label != m.labels[n] {
			continue
		}
		on[n] = left
		for _, free := range m.free[n][start : start+j.estimate] {
			on[n] = min(on[n], free[0]/j.size[0], free[1]/j.size[1])
		}
		left -= on[n]
	}
	if left > 0 {
		return nil
	}
	return on
}

// book lifts a job out, and books its earliest start. Unless that is earlier, or it starts, it keeps its nodes.
func (m *nodeModel) book(j *nodeJob, starts bool) {
	m.add(j, j.start, 1)
	start := m.now
	for m.firstFit(j, start) == nil {
		start++
	}
	if j.on == nil || start < j.start || starts {
		j.start, j.on = start, m.firstFit(j, start)
	}
	j.started = starts
	m.add(j, j.start, -1)
}

func (m *nodeModel) simulate(jobs []*nodeJob) {
	for ; slices.ContainsFunc(jobs, func(j *nodeJob) bool { return !j.started }); m.now++ {
		completed := false
		for _, j := range jobs {
			if j.started && j.start+j.run == m.now {
				m.add(j, m.now, 1)
				completed = true
			}
		}
		for _, j := range jobs {
			if completed && j.on != nil && !j.started {
				m.book(j, false)
			}
		}
		for _, j := range jobs {
			if j.submit == m.now {
				m.book(j, false)
				j.promised = j.start
			}
			if j.on != nil && !j.started && j.start == m.now {
				m.book(j, true)
			}
		}
	}
}

// randomNodeCase returns a model with its jobs, and the same as a scenario. The first two jobs are of two sizes and run
// throughout, so that the scheduler never treats a partition as a pool.
func randomNodeCase(r *rand.Rand) (*nodeModel, []*nodeJob, string) {
	m, text := &nodeModel{}, &strings.Builder{}
	text.WriteString("scheduler: conservative\ncluster:\n  nodes:\n")
	m.labels = simtest.OneOf(r, []string{"", "", ""}, []string{"", "", "", "", ""}, []string{"", "", "x", "x"},
		[]string{"", "", "x"})
	for _, label := range m.labels {
		capacity := [2]int{4 + r.IntN(4), 4 + r.IntN(6)}
		if len(m.free) == 0 {
			capacity = [2]int{capacity[0] + 2, capacity[1] + 3}
		}
		m.free = append(m.free, [horizon][2]int(slices.Repeat([][2]int{capacity}, horizon)))
		fmt.Fprintf(text, "  - {vcores: %d, memory: %dGi, label: %q}\n", capacity[0], capacity[1], label)
	}
	jobs := []*nodeJob{{size: [2]int{1, 1}}, {size: [2]int{1, 2}}}
	for _, j := range jobs {
		j.run, j.estimate, j.count, j.label = horizon, horizon, 1, "*"
	}
	for submit := 1; len(jobs) < 32; submit += r.IntN(3) {
		j := &nodeJob{submit: submit, run: 1 + r.IntN(9), size: [2]int{1 + r.IntN(4), 1 + r.IntN(4)}, count: 1}
		j.estimate, j.label = j.run+r.IntN(3)*r.IntN(5), simtest.OneOf(r, append([]string{"*"}, m.labels...)...)
		if r.IntN(2) == 0 && j.label != "x" {
			j.count = 1 + r.IntN(2*(4/max(j.size[0], j.size[1])))
		}
		if r.IntN(4) == 0 && len(jobs) > 2 { // a series of like jobs
			*j = *jobs[len(jobs)-1]
			j.submit = submit
		}
		jobs = append(jobs, j)
	}
	return m, jobs, text.String() + workloadOf(jobs)
}

// randomBacklog is like randomNodeCase with one node, for which short but large jobs wait long. They move by leaps.
func randomBacklog(r *rand.Rand) (*nodeModel, []*nodeJob, string) {
	m := &nodeModel{labels: []string{""}}
	m.free = append(m.free, [horizon][2]int(slices.Repeat([][2]int{{16, 16}}, horizon)))
	var jobs []*nodeJob
	for i := range 60 {
		j := &nodeJob{submit: i / 8, run: 1, estimate: 1, count: 1, size: [2]int{1 + r.IntN(16), 1 + r.IntN(16)}}
		if r.IntN(2) == 0 {
			j.run, j.size = 1+r.IntN(12), [2]int{1 + r.IntN(12), 1 + r.IntN(12)}
			j.estimate = j.run + r.IntN(2)*r.IntN(12)
		}
		jobs = append(jobs, j)
	}
	return m, jobs, "scheduler: conservative\ncluster: {nodes: {vcores: 16, memory: 16Gi}}\n" + workloadOf(jobs)
}

func workloadOf(jobs []*nodeJob) string {
	text := &strings.Builder{}
	text.WriteString("workload:\n  jobs:\n")
	for i, j := range jobs {
		fmt.Fprintf(text, "  - {id: j%d, submit: %d, stages: {count: %d, gang: true, vcores: %d, memory: %dGi, ",
			i, j.submit, j.count, j.size[0], j.size[1])
		fmt.Fprintf(text, "label: %q, duration: %d, estimate: %d}}\n", j.label, j.run, j.estimate)
	}
	return text.String()
}

func TestConservativeMatchesThePlainModelOnNodes(t *testing.T) {
	early := 0
	for seed := range uint64(400) {
		random := randomNodeCase
		if seed >= 200 {
			random = randomBacklog
		}
		m, jobs, text := random(rand.New(rand.NewPCG(seed, 5)))
		record := simtest.Run(t, simtest.Load(t, text))
		m.simulate(jobs)
		for i, j := range jobs {
			if got := record.Find(fmt.Sprint("j", i)).Start.Seconds(); got != float64(j.start) || j.start > j.promised {
				t.Fatalf("seed %d: j%d starts at %v s, want %d s and no later than %d s\n%s", seed, i, got, j.start,
					j.promised, text)
			}
			if j.start < j.promised {
				early++
			}
		}
	}
	if early < 1000 {
		t.Errorf("compression moved only %d bookings", early)
	}
}
