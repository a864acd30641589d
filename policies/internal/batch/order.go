package batch

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/sim"
)

// An order ranks waiting jobs: lowest key first, ties in order of submission.
type order struct {
	key func(j *sim.Job, now cluster.Time) float64
	// peers is nil if a job's key never changes. Otherwise keys are worked out afresh in each pass, and jobs for which peers is
	// equal keep their order of submission among themselves, so that only the first of them needs a key.
	peers func(j *sim.Job) [2]float64
}

var (
	orderNames = []string{"arrival", "shortest", "smallest-area", "wfp3", "priority"}
	orders     = map[string]*order{
		"arrival":       {key: func(*sim.Job, cluster.Time) float64 { return 0 }},
		"shortest":      {key: func(j *sim.Job, _ cluster.Time) float64 { return float64(j.Estimate()) }},
		"smallest-area": {key: area},
		"wfp3":          {key: wfp3, peers: func(j *sim.Job) [2]float64 { return [2]float64{float64(j.Estimate()), width(j)} }},
		"priority":      {key: func(j *sim.Job, _ cluster.Time) float64 { return -float64(j.Priority()) }},
	}
)

// findOrder returns the order that an option names.
func findOrder(option, name string) (*order, error) {
	if known := orders[name]; known != nil {
		return known, nil
	}
	return nil, fault.Key(option, "%s", fault.Unknown("order", name, orderNames))
}

// stageWidth is the vcores of all of a stage's tasks; a task without any counts as the least amount.
func stageWidth(r *sim.Request) float64 {
	if r.IsMaster() {
		return 0
	}
	return float64(r.Count()) * float64(max(r.Size()[cluster.Vcores], 1))
}

func width(j *sim.Job) (sum float64) {
	for _, r := range j.Requests() {
		sum += stageWidth(r)
	}
	return sum
}

func area(j *sim.Job, _ cluster.Time) (sum float64) {
	for _, r := range j.Requests() {
		sum += float64(stageWidth(r) * float64(r.Estimate()))
	}
	return sum
}

// wfp3 favours wide jobs, and those that have waited long for their length.
func wfp3(j *sim.Job, now cluster.Time) float64 {
	ratio := float64(now-j.Submit()) / float64(j.Estimate())
	return -(ratio * ratio * ratio) * width(j)
}
