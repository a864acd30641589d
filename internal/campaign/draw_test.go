package campaign

import (
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/sim"
)

// draw returns the text of a scenario. One in four leaves every option and queue setting at its default.
func draw(c combination, plans bool, seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 2))
	o := options{r: r, oneIn: simtest.OneOf(r, 0, 12, 6, 3)}
	f := drawFeatures(o, c, plans)
	text := simtest.Random(seed, f)
	switch c.scheduler {
	case "slurm":
		o.stated = slurmSite(r, text, c.action)
	case "capacity", "fair":
		text, o.stated = withQueuesOnDemand(r, text, c.scheduler)
	}
	if c.scheduler != "slurm" || !f.BatchJobs {
		text = withExecutors(r, text)
	}
	if c.scheduler == "logged" {
		text = withLogs(r, text)
	}
	text = withDependencies(r, withSpeeds(r, withSharedLabels(r, text)))
	policies, run := o.policies(c), drawRun(o, c)
	if strings.Contains(policies, "cost: '") { // a formula prices each slot, and a window would have too many
		run = strings.Replace(run, "step: 1ms", "step: 250ms", 1)
	}
	return policies + run + drawExecution(r) + text + drawTransforms(r, c)
}

func drawFeatures(o options, c combination, plans bool) simtest.Features {
	f := simtest.AllFeatures()
	f.Details, f.Fractions, f.Programs, f.Crowds, f.Reservations, f.Bookings = true, true, true, true, true, plans
	f.OwnStep, f.Services, f.BatchJobs = true, o.r.IntN(3) == 0, o.r.IntN(6) == 0
	switch c.scheduler {
	case "slurm": // it rejects most other jobs
		f.BatchJobs = o.r.IntN(12) > 0
	case "logged": // generated jobs have no log
		f.Crowds, f.BatchJobs = false, o.r.IntN(2) == 0
	}
	if o.oneIn > 0 {
		f.Queue = func(r *rand.Rand, leaf bool) string { return queueKeys(r, 3*o.oneIn, leaf) }
	}
	return f
}

// drawRun returns the policies that are in no combination, the step, and what ends a run or narrows its results.
func drawRun(o options, c combination) (text string) {
	r := o.r
	if r.IntN(4) == 0 {
		text += o.policy(registry.AppPreemption, simtest.OneOf(r, registry.List(registry.AppPreemption)...).Name, "")
	}
	if r.IntN(3) == 0 {
		often := options{r: r, oneIn: 2}
		text += often.policy(registry.Estimator, simtest.OneOf(r, registry.List(registry.Estimator)...).Name,
			often.keys("", reflect.TypeFor[sim.Estimation]()))
	}
	steps := []string{"", "", "step: 1s\n", "step: 1s\n", "step: 1s\n", "step: 1s\n", "step: 250ms\n", "step: 1ms\n"}
	if c.scheduler != "slurm" {
		steps = append(steps, "step: 3s\n", "step: 10s\n")
	}
	text += simtest.OneOf(r, steps...)
	for _, line := range simtest.SomeOf(r, 5, "until: 33.3|until: 100|until: 10m",
		"results: {warmup: 10}|results: {cooldown: 5}", "usage_half_life: 0|usage_half_life: 30") {
		text += line + "\n"
	}
	return text
}

// drawTransforms returns keys of the workload, which is the last section of a random scenario.
func drawTransforms(r *rand.Rand, c combination) string {
	choices := []string{"estimates: perfect", "estimate_factor: 0.5|estimate_factor: 2", "overrun: continue",
		"jitter: 5", "arrival_scale: 0.1|arrival_scale: 10|load: 1.2", "master: {memory: 1Gi}",
		"deadlines: {share: 0.5, slack: 3}", "sample: 0.8|window: {from: 5, to: 10m}|filter: 'tasks != 2'"}
	if c.scheduler != "slurm" {
		choices = append(choices, "split_gangs: true")
	}
	return strings.Join(append([]string{""}, simtest.SomeOf(r, 12, choices...)...), "\n  ") + "\n"
}
