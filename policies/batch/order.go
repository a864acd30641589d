package batch

import (
	"math"
	"strings"

	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// An Order ranks waiting jobs: lowest key first, ties in order of submission.
type Order struct {
	// Rank returns a job's key, and whether that was worked out from the time, so that each pass must ask again.
	Rank func(j *sim.Job) (key float64, timed bool)
	// FollowsUse has a job ranked anew whenever it gains or loses a container, and all jobs when the nodes change.
	FollowsUse bool

	// timed tells that every key is.
	timed bool
	// keys, if set, gives many timed keys for the price of one.
	keys func([]*sim.Job) []float64
	// peers, if set, is equal for jobs with timed keys that keep their order of submission among themselves. Only the
	// first of them then needs a key.
	peers func(j *sim.Job) [2]float64
}

var arrival = &Order{Rank: func(*sim.Job) (float64, bool) { return 0, false }}

// findOrder returns the order that an option chooses.
func (s *scheduler) findOrder(option string, setting order.Setting[*sim.Job]) (*Order, error) {
	chosen, err := order.Jobs.Build(setting, "scheduler."+option, "arrival")
	if chosen == nil {
		return arrival, err
	}
	s.showsJobs = s.showsJobs || chosen.MayKeepJobs()
	o := &Order{FollowsUse: chosen.Reads(order.Use), timed: chosen.Reads(order.Time)}
	o.Rank = func(j *sim.Job) (float64, bool) { return chosen.Key(j), o.timed }
	if o.timed && chosen.IsBulk() {
		o.keys = chosen.Keys
	}
	if strings.EqualFold(setting.String(), "wfp3") {
		o.peers = func(j *sim.Job) [2]float64 { return [2]float64{float64(j.Prediction()), order.Width(j)} }
	}
	return o, nil
}

func (o *Order) rank(j *sim.Job) (key float64, timed bool) {
	key, timed = o.Rank(j)
	if math.IsNaN(key) {
		e := j.Engine()
		e.Abort(&sim.DecisionError{Policy: "the ranking", Job: j.ID(), Time: e.Now(), Rule: "its key is not a number"})
	}
	return key, timed
}

// setKeys gives bookings their present keys.
func (o *Order) setKeys(bookings []*booking) {
	if o.keys == nil {
		for _, b := range bookings {
			b.key, _ = o.rank(b.request.Job())
		}
		return
	}
	jobs := make([]*sim.Job, len(bookings))
	for i, b := range bookings {
		jobs[i] = b.request.Job()
	}
	for i, key := range o.keys(jobs) {
		bookings[i].key = key
	}
}
