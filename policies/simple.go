package policies

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/batch"
	"github.com/planstep/planstep/policies/placer"
	"github.com/planstep/planstep/sim"
)

// A JobView is a job as a ranking sees it.
type JobView struct {
	*sim.Job
	timed *bool
}

// Now returns the simulated time. A key that was made with it is worked out afresh in every pass.
func (v JobView) Now() cluster.Time {
	return v.Engine().Now()
}

// Attained is [sim.Job.Attained]. Like the next three, it has the key worked out afresh in every pass.
func (v JobView) Attained() cluster.Time { return v.atThisTime().Attained() }

// Remaining is [sim.Job.Remaining].
func (v JobView) Remaining() cluster.Time { return v.atThisTime().Remaining() }

// AttainedService is [sim.Job.AttainedService].
func (v JobView) AttainedService(typ int) float64 { return v.atThisTime().AttainedService(typ) }

// RemainingService is [sim.Job.RemainingService].
func (v JobView) RemainingService(typ int) float64 { return v.atThisTime().RemainingService(typ) }

// Engine returns the run. It too has the key worked out afresh in every pass.
func (v JobView) Engine() *sim.Engine { return v.atThisTime().Engine() }

// Queue returns the job's queue. Its use changes without the job, so it too has the key worked out afresh.
func (v JobView) Queue() *sim.Queue { return v.atThisTime().Queue() }

func (v JobView) atThisTime() *sim.Job {
	*v.timed = true
	return v.Job
}

// Total returns the capacity of the nodes that are up.
func (v JobView) Total() cluster.Resources { return v.Job.Engine().Total() }

// Ranking returns the scheduler that gives each container, or gang, to the waiting job with the lowest key; ties go by
// submission, and what does not fit is passed over. A key is kept until its job asks for, gains or loses a container or
// the nodes change, so it must depend on nothing but its view.
func Ranking(key func(JobView) float64) sim.Scheduler {
	var timed bool
	return batch.Ranking(&batch.Order{FollowsUse: true, Rank: func(j *sim.Job) (float64, bool) {
		timed = false
		value := key(JobView{j, &timed})
		return value, timed
	}})
}

// Scoring returns the placer that puts each container on the node with room that scores highest, the first on a tie.
func Scoring(score func(*sim.Request, *sim.Node) float64) sim.Placer {
	return placer.Scored(score)
}

// Predicting returns the estimator that is made of the two functions of [sim.Estimator]. Learn may be nil.
func Predicting(predict func(*sim.Request) cluster.Time, learn func(r *sim.Request, ran cluster.Time)) sim.Estimator {
	return &predicting{predict: predict, learn: learn}
}

type predicting struct {
	sim.BaseEstimator
	predict func(*sim.Request) cluster.Time
	learn   func(*sim.Request, cluster.Time)
}

func (p *predicting) Predict(r *sim.Request) cluster.Time { return p.predict(r) }

func (p *predicting) Learn(r *sim.Request, ran cluster.Time) {
	if p.learn != nil {
		p.learn(r, ran)
	}
}
