// Package amounts has the arithmetic on resources that the Fair Scheduler and its preemption share.
package amounts

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// Unlimited is each amount of [cluster.Unlimited].
const Unlimited = 1 << 62

// Excess returns a - b, but not below 0 in any type.
func Excess(a, b cluster.Resources) cluster.Resources {
	for t := range a {
		a[t] = max(a[t]-b[t], 0)
	}
	return a
}

// Part returns a fraction of each amount, rounded down.
func Part(whole cluster.Resources, fraction float64) cluster.Resources {
	for t, amount := range whole {
		whole[t] = int64(min(float64(amount)*fraction, Unlimited))
	}
	return whole
}

// LacksMemory reports whether a job has stages, and none of them needs memory.
func LacksMemory(j *sim.Job) bool {
	stages := 0
	for _, r := range j.Requests() {
		if r.IsMaster() {
			continue
		}
		if r.Size()[cluster.Memory] > 0 {
			return false
		}
		stages++
	}
	return stages > 0
}
