package sim

import "github.com/planstep/planstep/cluster"

// An Estimator makes the predictions that the other policies plan with. Embed [BaseEstimator]. All its times count from
// the grant of a container.
type Estimator interface {
	Policy
	// Predict returns the time within which each task of a stage is expected to end. It is asked once for each stage,
	// when the job arrives. A task may outlive its prediction; see [Correction].
	Predict(r *Request) cluster.Time
	// Learn tells that a stage has finished, and how long its longest task ran. Stages that finish together come in the
	// order in which they were granted.
	Learn(r *Request, ran cluster.Time)
}

// BaseEstimator is an [Estimator] but for its Predict.
type BaseEstimator struct{ Base }

// Learn does nothing.
func (*BaseEstimator) Learn(*Request, cluster.Time) {}

// A forecast is what is expected of a request, and what came of it.
type forecast struct {
	prediction cluster.Time // 0 until it is made
	outlived   cluster.Time // a cache: the value from which [Request.Corrected] made its latest correction
	ran        cluster.Time // the longest that a finished container worked
	predicting bool         // the estimator has been asked
	toldTrue   bool         // a policy asked for the true duration
}

// estimation is the engine's state for the [Estimator].
type estimation struct {
	engine         *Engine
	finished       []*Request // stages that have finished in this instant, if the estimator is told after the arrivals
	predictionUsed bool
}

// HasEstimator reports whether an [Estimator] makes the predictions. If none does, they are the estimates.
func (e *Engine) HasEstimator() bool { return e.cfg.Estimator != nil }

// HasPrediction reports whether Prediction has an answer that the scenario means policies to know.
func (r *Request) HasPrediction() bool { return r.engine.cfg.Estimator != nil || r.HasEstimate() }

// Prediction returns the time from its grant within which each task is expected to end. It is what a policy should plan
// with, and does not change. Unless the scenario chooses an [Estimator], it is the Estimate. A master's is its job's.
func (r *Request) Prediction() cluster.Time {
	r.engine.estimation.predictionUsed = true
	switch {
	case r.forecast.prediction > 0:
	case r.engine.cfg.Estimator == nil:
		r.forecast.prediction = r.Estimate()
	case r.spansJob():
		r.forecast.prediction = r.job.Prediction()
	default:
		r.engine.estimation.predict(r)
	}
	return r.forecast.prediction
}

// Prediction is like [Job.Estimate], from the stages' predictions.
func (j *Job) Prediction() cluster.Time { return j.expectedTime(byPrediction) }

// TrueDuration returns the time from its grant within which each task does end, wherever it runs. No real
// scheduler knows that, so the summary counts the jobs for which it was asked.
func (r *Request) TrueDuration() cluster.Time {
	if r.spansJob() {
		return r.job.expectedTime(byTrueDuration)
	}
	r.forecast.toldTrue = true
	return max(r.launchDelay()+r.longestRun(), cluster.Millisecond)
}

// predictStages asks the estimator about a job that has arrived.
func (x *estimation) predictStages(j *Job) {
	for i := range j.stages() {
		if r := &j.requests[i]; r.forecast.prediction == 0 {
			x.predict(r)
		}
	}
}

func (x *estimation) predict(r *Request) {
	e := x.engine
	if r.forecast.predicting {
		e.abortOnAnswer(e.cfg.Estimator, r.job, "asks for the prediction that it is making for %s; use Estimate", r.describe())
	}
	r.forecast.predicting = true
	used := x.predictionUsed
	prediction := e.cfg.Estimator.Predict(r)
	if prediction < 0 {
		e.abortOnAnswer(e.cfg.Estimator, r.job, "predicts %v for %s; a prediction cannot be negative", prediction, r.describe())
	}
	r.forecast.prediction = min(max(prediction, cluster.Millisecond), cluster.MaxTime)
	x.predictionUsed = used
}

// ran returns how long the longest task of a finished stage took, without the time in which it was interrupted.
func (r *Request) ran(longest cluster.Time) cluster.Time {
	if r.executes {
		longest = max(r.forecast.ran, min(stretch(longest, 1/r.engine.execution.fastest), r.stage.Limit()))
	}
	return r.launchDelay() + longest
}

// stageFinished tells the estimator, now or after the instant's arrivals.
func (x *estimation) stageFinished(r *Request) {
	x.finished = append(x.finished, r)
	if !x.engine.rules.ArrivalsFirst {
		x.tellEstimator()
	}
}

func (x *estimation) tellEstimator() {
	for _, r := range x.finished {
		x.engine.cfg.Estimator.Learn(r, r.ran(r.totalWork().longest))
	}
	x.finished = x.finished[:0]
}

// warnOfIdleEstimator tells the user who has chosen an estimator if containers were granted without it.
func (x *estimation) warnOfIdleEstimator() {
	e := x.engine
	if estimator := e.cfg.Estimator; estimator != nil && e.order > 0 && !x.predictionUsed {
		e.Warn("%s changed nothing: no policy of this run plans with predictions", nameOf(estimator))
	}
}
