package simtest

import (
	"fmt"
	"strings"
)

// batchJobs returns the lines of more jobs than the nodes can run at once. Each is one gang with a limit of some
// minutes. They have the accounts a0 and a1 and the QOS normal, high and low, and some are the tasks of arrays.
func (g *generator) batchJobs() (text string) {
	submit := 0.0
	for number := range 12 + g.IntN(25) {
		submit += OneOf(g.Rand, 0, 0, 1, 4.5, 20, 45)
		var k keys
		k.add("submit: %g, queue: %s, user: u%d, priority: %d", submit, OneOf(g.Rand, g.leaves...), g.IntN(3),
			OneOf(g.Rand, 0, 0, 1))
		k.add("stages: %s", g.batchStage())
		if !g.oneIn(8) {
			k.add("attributes: %s", g.batchAttributes(number, ""))
			text += fmt.Sprintf("    - {id: j%d, %s}\n", number, strings.Join(k, ", "))
			continue
		}
		k.add("attributes: %s", g.batchAttributes(number, OneOf(g.Rand, "--array=0-9", "--array=0-9%2")))
		for task := range 2 + g.IntN(5) {
			text += fmt.Sprintf("    - {id: '%d_%d', %s}\n", number, task, strings.Join(k, ", "))
		}
	}
	return text
}

func (g *generator) batchStage() string {
	open := g.nodes // about as many as have no label
	if g.Labels {
		open = ceilThird(open)
	}
	var k keys
	count, minutes := OneOf(g.Rand, 1, 1, 2, ceilThird(open), 1+open/2), OneOf(g.Rand, 1, 2, 5, 8)
	k.add("count: %d, gang: true, memory: %s, vcores: %d", count, OneOf(g.Rand, "0", "1Gi", "2Gi", "3Gi"),
		OneOf(g.Rand, 1, 2, 3, 4))
	k.add("duration: %g", OneOf(g.Rand, 0, 0.125, 0.5, 0.5, 0.875, 1, 1.25)*float64(60*minutes))
	if !g.oneIn(10) {
		k.add("estimate: %dm", minutes)
	}
	if g.GPUs && count <= 2 && g.oneIn(4) {
		k.add("gpu: %s", g.oneGPU())
	} else if g.Labels && g.oneIn(2) {
		k.add("label: %q", OneOf(g.Rand, "x", "y", "x|y", "*"))
	}
	if g.Details {
		k.some(g.Rand, 10, "delay: 0.5|delay: 12", "divisible: true")
	}
	if g.Locality {
		k.some(g.Rand, 10, "nodes: [n0]|racks: [r0]")
	}
	return k.text()
}

func ceilThird(n int) int { return (n + 2) / 3 }

func (g *generator) batchAttributes(number int, array string) string {
	flags := SomeOf(g.Rand, 12, "--exclusive", "--begin=now+70", "--nice=500", "--no-requeue", "--mem-per-cpu=1G",
		fmt.Sprintf("--dependency=afterok:j%d|--dependency=afterany:j%[1]d", g.IntN(number+1)))
	return fmt.Sprintf("{account: a%d, qos: %s, one_per_node: %t, submit_line: 'sbatch %s job.sh'}", g.IntN(2),
		OneOf(g.Rand, "normal", "normal", "high", "low"), g.oneIn(2), strings.Join(append(flags, array), " "))
}
