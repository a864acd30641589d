package sim

import "github.com/planstep/planstep/cluster"

// A Correction says how a prediction is raised each time that a task outlives it. To expect the end at any moment
// instead would stop all backfilling for as long as the task runs. Its value is its name in scenarios.
type Correction string

// The corrections. The zero value is [BySteps].
const (
	BySteps    Correction = "steps"    // the first prediction and the next of a list of steps, up to the limit
	ToLimit    Correction = "limit"    // the limit
	ByDoubling Correction = "doubling" // twice the present prediction, even past the limit
)

// Estimation has the keys that stand beside the options of every estimator.
type Estimation struct {
	Correction Correction `default:"steps" oneof:"steps,limit,doubling" doc:"how a prediction that a task outlives is raised: by steps from 1 minute to 100 hours, to the limit, or to twice as much"`
}

// A Corrector is an [Estimator] that corrects its predictions itself, in place of the run's [Correction].
type Corrector interface {
	// Correct returns a longer prediction for a task that has outlived one. It may be asked the same more than once.
	Correct(r *Request, outlived cluster.Time) cluster.Time
}

// extensions are the steps by which Tsafrir, Etsion and Feitelson (TPDS 2007) extend a prediction. They do not add up.
var extensions = [...]cluster.Time{
	cluster.Minute, 5 * cluster.Minute, 15 * cluster.Minute, 30 * cluster.Minute, cluster.Hour, 2 * cluster.Hour,
	5 * cluster.Hour, 10 * cluster.Hour, 20 * cluster.Hour, 50 * cluster.Hour, 100 * cluster.Hour,
}

// Corrected returns how long a container of the request is expected to run in all, once it has run for elapsed: the
// Prediction, corrected until it is more than that. It is a multiple of the step.
func (r *Request) Corrected(elapsed cluster.Time) cluster.Time {
	step := r.engine.cfg.Step
	prediction := r.Prediction().Up(step)
	if r.forecast.outlived <= elapsed {
		prediction = max(prediction, r.forecast.outlived)
	}
	for prediction <= elapsed {
		r.forecast.outlived = prediction
		prediction = r.raise(prediction).Up(step)
	}
	return prediction
}

// corrections returns how often the prediction, which has been made, is corrected for a task that runs for some time.
func (r *Request) corrections(ran cluster.Time) (count int) {
	step := r.engine.cfg.Step
	for prediction := r.forecast.prediction.Up(step); prediction < ran; count++ {
		prediction = r.raise(prediction).Up(step)
	}
	return count
}

// raise makes one correction. A task may have no limit, or outlive that too, as those of a log do. Steps then count
// from the last thing that was known, and a doubling of that counts as a step, so that short tasks stay short.
func (r *Request) raise(outlived cluster.Time) cluster.Time {
	e := r.engine
	if corrector, ok := e.cfg.Estimator.(Corrector); ok {
		return e.estimation.askCorrector(corrector, r, outlived)
	}
	first := r.forecast.prediction.Up(e.cfg.Step)
	limit := first
	if r.HasEstimate() {
		limit = max(first, r.Estimate().Up(e.cfg.Step))
	}
	switch {
	case e.cfg.Correction == ByDoubling:
		return 2 * outlived
	case outlived >= limit:
		return min(nextExtension(limit, outlived), nextDoubling(limit, outlived))
	case e.cfg.Correction == ToLimit:
		return limit
	}
	return min(nextExtension(first, outlived), limit)
}

func (x *estimation) askCorrector(corrector Corrector, r *Request, outlived cluster.Time) cluster.Time {
	e := x.engine
	raised := corrector.Correct(r, outlived)
	if raised <= outlived {
		e.abortOnAnswer(e.cfg.Estimator, r.job, "corrects the prediction %v of %s to %v; a correction must raise it", outlived,
			r.describe(), raised)
	}
	return min(raised, cluster.Never)
}

// nextExtension returns the first extension of a time that is above outlived, or Never.
func nextExtension(from, outlived cluster.Time) cluster.Time {
	for _, extension := range extensions {
		if from+extension > outlived {
			return from + extension
		}
	}
	return cluster.Never
}

func nextDoubling(from, outlived cluster.Time) cluster.Time {
	for from <= outlived {
		from *= 2
	}
	return from
}
