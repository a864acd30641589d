package simtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Features choose what a random scenario may hold. Without any it has two or three flat queues, and jobs with a master
// and independent stages on nodes that stay up.
type Features struct {
	Trees         bool // nested queues, with maximums and limits on running jobs
	Labels        bool // labelled nodes, and stages that name one label, two or all
	GPUs          bool
	Gangs         bool
	DAGs          bool
	NoMasters     bool // some jobs have none
	Locality      bool // preferred nodes, at times strict
	NodeChanges   bool // nodes join, leave, drain and have outages
	Failures      bool // drawn ones
	Opportunistic bool

	Details      bool // estimates, delays, slow starts, drawn durations, racks, profiles, odd sizes and bounds on them
	Services     bool // stages with a lifetime
	BatchJobs    bool // in place of the other jobs, a backlog of gangs as sacct tells of them
	Fractions    bool // of vcores and of GPUs
	Programs     bool // ML programs
	Crowds       bool // several times the nodes, and generated jobs that overload them
	Reservations bool // by jobs, in a reservable queue
	Bookings     bool // reservations without a job, which a scheduler must follow a plan for

	// OwnStep leaves the step to the caller, or to the default. Otherwise it is 1 s, which a run that skips no step can
	// afford.
	OwnStep bool

	// Queue returns further keys of a queue, such as "job_order: fair". It may be nil, and may return nothing.
	Queue func(r *rand.Rand, leaf bool) string
}

// AllFeatures has the first group of features: those of the engine that every policy meets.
func AllFeatures() Features {
	return Features{Trees: true, Labels: true, GPUs: true, Gangs: true, DAGs: true, NoMasters: true, Locality: true,
		NodeChanges: true, Failures: true, Opportunistic: true}
}

// Random returns the text of a small scenario that names no policy. Each feature is left out of some seeds, so that the
// others are seen without it.
func Random(seed uint64, f Features) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), places: rand.New(rand.NewPCG(seed, 2)), Features: f}
	for _, feature := range []*bool{&g.Trees, &g.Labels, &g.GPUs, &g.Gangs, &g.DAGs, &g.NoMasters, &g.Locality,
		&g.NodeChanges, &g.Failures, &g.Opportunistic} {
		*feature = !g.oneIn(3) && *feature
	}
	for _, feature := range []*bool{&g.Details, &g.Fractions, &g.Programs, &g.Crowds, &g.Reservations} {
		*feature = *feature && g.oneIn(2)
	}
	text := fmt.Sprintf("seed: %d\nstall_limit: 20m\ncluster:\n", seed)
	if !f.OwnStep {
		text = "step: 1s\n" + text
	}
	if g.oneIn(2) {
		text += "  min_allocation: {memory: 1Gi, vcores: 1}\n"
	}
	text += g.sizing() + "  nodes:\n" + g.nodeGroups()
	text += "queues:\n" + g.queues("", 1)
	text += "workload:\n" + g.replicas()
	if g.BatchJobs {
		return text + "  jobs:\n" + g.batchJobs()
	}
	text += g.bookings() + g.crowd() + "  jobs:\n"
	for i := range 2 + g.IntN(10) {
		text += "    - " + g.job(i) + "\n"
	}
	return text
}

// OneOf returns one of the choices.
func OneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// SomeOf keeps each choice with a chance of one in so many. Of a choice such as "a|b" it keeps one side.
func SomeOf(r *rand.Rand, oneIn int, choices ...string) (kept []string) {
	for _, choice := range choices {
		if r.IntN(oneIn) == 0 {
			kept = append(kept, OneOf(r, strings.Split(choice, "|")...))
		}
	}
	return kept
}

type generator struct {
	*rand.Rand
	Features
	places *rand.Rand // a stream for the places of tasks
	nodes  int
	leaves []string
	plans  []string // the reservable leaves
	booked int      // reservations without a job
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// keys are those of one YAML map.
type keys []string

func (k *keys) add(format string, args ...any) { *k = append(*k, fmt.Sprintf(format, args...)) }

func (k *keys) some(r *rand.Rand, oneIn int, choices ...string) {
	*k = append(*k, SomeOf(r, oneIn, choices...)...)
}

func (k *keys) text() string { return "{" + strings.Join(*k, ", ") + "}" }

// nodeGroups begins with a group that has no label and never leaves.
func (g *generator) nodeGroups() (text string) {
	for i := range 3 {
		var k keys
		count := 1 + g.IntN(3)
		if g.Crowds {
			count *= 1 + g.IntN(8)
		}
		k.add("count: %d, rack: r%d, memory: %dGi, vcores: %d", count, g.IntN(2), OneOf(g.Rand, 6, 8, 16),
			OneOf(g.Rand, 4, 8))
		if g.Labels && i > 0 {
			k.add("label: %s", []string{"x", "y"}[i-1])
		}
		if g.GPUs && i < 2 {
			k.add("gpu: %d", 1+g.IntN(4))
		}
		if g.NodeChanges && i > 0 {
			g.changes(&k)
		}
		if g.Failures && g.oneIn(2) {
			k.add("mtbf: %d, mttr: %d", 200+g.IntN(600), 5+g.IntN(30))
		}
		g.nodes += count
		text += "    - " + k.text() + "\n"
	}
	return text
}

func (g *generator) changes(k *keys) {
	switch at := 5 + g.IntN(60); g.IntN(3) {
	case 0:
		k.add("join: %d", at)
	case 1:
		k.add("leave: %d, drain: %d", at, OneOf(g.Rand, 0, 10))
	default:
		k.add("outages: [{from: %d.5, to: %d}]", at, at+1+g.IntN(40))
	}
}

func (g *generator) queues(parent string, depth int) (text string) {
	for i, percent := range OneOf(g.Rand, []int{50, 50}, []int{70, 30}, []int{90, 10}, []int{20, 30, 50}) {
		var k keys
		path, leaf := fmt.Sprintf("%s%c", parent, 'a'+i), !g.Trees || depth == 3 || !g.oneIn(3)
		k.add("name: %s, capacity: %d", path, percent)
		if g.Trees && g.oneIn(4) {
			k.add("max_capacity: %d", max(percent, OneOf(g.Rand, 50, 80)))
		}
		if g.Trees && g.oneIn(5) {
			k.add("max_running: %d", 1+g.IntN(2))
		}
		if g.Reservations && leaf && (g.plans == nil || g.oneIn(4)) {
			g.makeReservable(&k, path)
		}
		if g.Queue != nil {
			if more := g.Queue(g.Rand, leaf); more != "" {
				k = append(k, more)
			}
		}
		text += "  - " + k.text() + "\n"
		if leaf {
			g.leaves = append(g.leaves, path)
		} else {
			text += g.queues(path+".", depth+1)
		}
	}
	return text
}

func (g *generator) job(number int) string {
	var k keys
	k.add("id: j%d, submit: %g, queue: %s, user: u%d, priority: %d",
		number, float64(g.IntN(120))/2, OneOf(g.Rand, g.leaves...), g.IntN(3), OneOf(g.Rand, 0, 0, 1))
	if g.Programs && g.oneIn(4) {
		k.add("program: %s", g.program())
		return k.text()
	}
	if g.Reservations && g.oneIn(2) {
		k.add("reservation: %s", g.jobReservation())
	}
	if !g.NoMasters || g.oneIn(2) {
		k.add("master: %s", g.master())
	}
	stages := make([]string, 1+g.IntN(3))
	for i := range stages {
		stages[i] = g.stage(i)
	}
	k.add("stages: [%s]", strings.Join(stages, ", "))
	return k.text()
}

func (g *generator) stage(index int) string {
	var k keys
	count := 1 + g.IntN(12)
	switch {
	case g.Gangs && g.oneIn(3):
		gang := 2 + g.IntN(2)
		count = gang * (1 + g.IntN(3))
		k.add("gang: %d", gang)
	case g.Opportunistic && g.oneIn(4):
		k.add("opportunistic: true")
	}
	k.add("name: s%d, count: %d, %s, priority: %d, duration: %s", index, count, g.size(), g.IntN(2), g.duration(count))
	if g.Details {
		k.some(g.Rand, 6, "estimate: 20|estimate: 100", "delay: 0.5|delay: 12", "kind: map|kind: reduce")
	}
	if g.DAGs && index > 0 && !g.oneIn(3) {
		if g.Details {
			k.some(g.Rand, 3, "slow_start: 0|slow_start: 0.5")
		}
		k.add("after: [s%d]", g.IntN(index))
	}
	if g.Services && !strings.Contains(k.text(), "slow_start") && g.oneIn(5) {
		alike := !strings.Contains(k.text(), "duration: [") && !strings.Contains(k.text(), "duration: {")
		if alike && g.oneIn(2) {
			k.add("lifetime: from-submit")
		} else {
			k.add("lifetime: from-start")
		}
	}
	if g.GPUs && g.oneIn(5) {
		k.add("gpu: %s", g.oneGPU())
	}
	if g.Labels && g.oneIn(2) {
		k.add("label: %q", OneOf(g.Rand, "x", "y", "x|y", "*"))
	} else if g.Locality && g.oneIn(3) {
		k.add("nodes: [n%d], relax_locality: %t", g.IntN(g.nodes), !g.oneIn(4))
	} else if g.Locality && g.Details && g.oneIn(6) {
		k.add("racks: [r0], relax_locality: %t", !g.oneIn(4))
	} else if g.Locality && !strings.Contains(k.text(), "lifetime") && g.places.IntN(4) == 0 {
		k.add("places: [%s]", g.taskPlaces(count))
	}
	return k.text()
}

func (g *generator) replicas() string {
	if !g.Locality || g.places.IntN(2) == 0 {
		return ""
	}
	return fmt.Sprintf("  replicas: %d\n", 1+g.places.IntN(3))
}

// taskPlaces gives each task up to three nodes.
func (g *generator) taskPlaces(tasks int) string {
	lists := make([]string, tasks)
	for task := range lists {
		var nodes keys
		for range g.places.IntN(4) {
			nodes.add("n%d", g.places.IntN(g.nodes))
		}
		lists[task] = "[" + strings.Join(nodes, ", ") + "]"
	}
	return strings.Join(lists, ", ")
}
