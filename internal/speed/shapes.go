package main

import (
	"fmt"
	"os"
	"strings"
)

// A shape is a scenario in which one thing grows, and the work with it.
type shape struct {
	name     string
	smaller  int // the larger run has ten times as many
	scenario func(n int) string
	job      string   // to explain, if not the whole run
	under    []string // the schedulers
}

var threeSchedulers, capacityAlone = []string{"fifo", "capacity", "fair"}, []string{"capacity"}

var shapes = []shape{
	{"100 labels", 100, manyLabels, "", threeSchedulers},
	{"5,000 users", 5000, manyUsers, "", threeSchedulers},
	{"900 queues on demand", 900, queuesInTurn, "", capacityAlone},
	{"900 queues on demand at once", 900, queuesAtOnce, "", capacityAlone},
	{"2,000 reservations", 2000, manyReservations, "", threeSchedulers},
	{"2,000 reservations at once", 2000, reservationsAtOnce, "", threeSchedulers},
	{"10,000 stages in a chain", 10_000, longChain, "chain", threeSchedulers},
}

const (
	nodeSize = "memory: 16Gi, vcores: 8"
	someTask = "memory: 2Gi, vcores: 1, duration: {dist: uniform, min: 20s, max: 100s}"
)

// lines formats a line for each number from 1 to n.
func lines(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format+"\n", i, i-1)
	}
	return text.String()
}

// manyLabels gives each label two nodes and about 50 jobs.
func manyLabels(n int) string {
	return "cluster:\n  nodes:\n" + lines(n, "  - {count: 2, label: l%[1]d, "+nodeSize+"}") +
		fmt.Sprintf("workload:\n  generate:\n  - jobs: %d\n    arrivals: %dms\n    users: 20\n    classes:\n", 50*n, 60_000/n) +
		lines(n, "    - {label: l%[1]d, count: 12, "+someTask+"}")
}

// manyUsers has two jobs for each user arrive in a burst.
func manyUsers(n int) string {
	return fmt.Sprintf("cluster: {nodes: {count: 100, %s}}\n"+
		"workload: {generate: {jobs: %d, arrivals: 1ms, users: %d, classes: {count: 10, %s}}}\n", nodeSize, 2*n, n, someTask)
}

// queuesInTurn has users with a queue each come for longer, and queuesAtOnce has them come faster to a larger cluster.
func queuesInTurn(n int) string { return queuesOnDemand(n, 100, 1000) }
func queuesAtOnce(n int) string { return queuesOnDemand(n, n, 90_000/n) }

func queuesOnDemand(n, nodes, everyMS int) string {
	return fmt.Sprintf("cluster: {nodes: {count: %d, %s}}\nqueues: {name: users, on_demand: {}}\n"+
		"scheduler: {name: capacity, mappings: {queue: root.users.%%user}}\n"+
		"workload: {generate: {jobs: %d, arrivals: %dms, users: %d, classes: {count: 10, %s}}}\n",
		nodes, nodeSize, 2*n, everyMS, n, someTask)
}

// manyReservations has them come for longer, and reservationsAtOnce has them come faster to a larger cluster.
func manyReservations(n int) string   { return reservations(n, 100, 4000) }
func reservationsAtOnce(n int) string { return reservations(n, n/2, 800_000/n) }

func reservations(n, nodes, everyMS int) string {
	return fmt.Sprintf("cluster: {nodes: {count: %d, %s}}\nqueues: {name: plan, reservable: true}\n"+
		"workload:\n  estimates: perfect\n  generate: {jobs: %d, arrivals: %dms, queues: [plan], "+
		"classes: {count: 30, slack: {dist: uniform, min: 2, max: 8}, reserve: true, %s}}\n",
		nodes, nodeSize, n, everyMS, someTask)
}

func longChain(n int) string {
	return "cluster: {nodes: {count: 10, " + nodeSize + "}}\nworkload:\n  jobs:\n  - id: chain\n    master: {}\n" +
		"    stages:\n    - {name: s0, duration: 10}\n" +
		lines(n-1, "    - {name: s%[1]d, after: s%[2]d, count: 3, duration: 10}")
}

// shapes prints by what factor ten times as much of each shape lengthens each command.
func (b *bench) shapes() error {
	printHead("From", "Scheduler", "Seconds of the smaller run", "`run`", "`explain`", "`report --by queue`", "`audit`")
	for _, s := range shapes {
		for _, name := range s.under {
			if !b.only.MatchString(s.name + ", " + name) {
				continue
			}
			smaller, err := b.timeCommands(s, s.smaller, name)
			if err != nil {
				return err
			}
			larger, err := b.timeCommands(s, 10*s.smaller, name)
			if err != nil {
				return err
			}
			cells := []string{s.name, name, fmt.Sprintf("%.2f", smaller[0])}
			for i := range smaller {
				cells = append(cells, fmt.Sprintf("%.1f", larger[i]/smaller[i]))
			}
			printRow(cells...)
		}
	}
	return nil
}

// timeCommands returns the processor's seconds for a run without charts, and for each command that reads its result.
func (b *bench) timeCommands(s shape, n int, scheduler string) (seconds []float64, err error) {
	file, result := b.path("shape.yaml"), b.path("result")
	if err := os.WriteFile(file, []byte("step: 1s\n"+s.scenario(n)), 0o600); err != nil {
		return nil, err
	}
	took, err := medians(b.runs, func() (timing, error) {
		return b.simulate(run{file: file, settings: []string{"scheduler.name=" + scheduler}})
	})
	if err != nil {
		return nil, err
	}
	seconds = append(seconds, took.processor)
	for _, args := range [][]string{
		append([]string{"explain", result}, strings.Fields(s.job)...),
		{"report", result, "--by", "queue"},
		{"audit", result},
	} {
		took, err := medians(b.runs, func() (timing, error) {
			took, _, err := timed(b.path("simulate"), args...)
			return took, err
		})
		if err != nil {
			return nil, err
		}
		seconds = append(seconds, took.processor)
	}
	return seconds, nil
}
