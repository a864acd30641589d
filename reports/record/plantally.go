package record

import (
	"iter"
	"maps"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// planTallies sum up the reservations of a run, and of each queue.
type planTallies struct {
	deadlines map[int]cluster.Time // of the live jobs that have an accepted reservation
	all       planTally
	byQueue   map[string]*planTally
}

// A planTally is the reservations and jobs of a queue, or of the run.
type planTally struct {
	submitted, accepted, refused, dropped int
	askedMS, acceptedMS, usedMS           [cluster.MaxTypes]float64
	windows                               span // from the first arrival to the last deadline
	booked                                []*booked

	jobs, jobsInTime int
}

func newPlanTallies() *planTallies {
	return &planTallies{deadlines: map[int]cluster.Time{}, byQueue: map[string]*planTally{}}
}

// of returns the tallies in which something of a queue counts.
func (p *planTallies) of(queue string) [2]*planTally {
	if p.byQueue[queue] == nil {
		p.byQueue[queue] = &planTally{}
	}
	return [...]*planTally{&p.all, p.byQueue[queue]}
}

func (p *planTallies) addReservation(r *reservation.Record) {
	if r.State == reservation.Undecided {
		return
	}
	booking := &booked{r.Plan, r.Period, r.Dropped}
	for _, t := range p.of(r.Queue) {
		t.add(r, booking)
	}
}

func (t *planTally) add(r *reservation.Record, booking *booked) {
	t.submitted++
	if t.submitted == 1 {
		t.windows.from = r.Arrival
	}
	t.windows = span{min(t.windows.from, r.Arrival), max(t.windows.to, r.Deadline)}
	switch r.State {
	case reservation.Accepted:
		t.accepted++
	case reservation.Dropped:
		t.dropped++
	default:
		t.refused++
	}
	for i, asked := range r.AskedMS {
		t.askedMS[i] += asked
		t.usedMS[i] += r.UsedMS[i]
		if r.State == reservation.Accepted {
			t.acceptedMS[i] += asked
		}
	}
	if len(booking.intervals) > 0 {
		t.booked = append(t.booked, booking)
	}
}

func (p *planTallies) addJob(j *sim.JobRecord, stats *jobstats.Job) {
	deadline, reserved := p.deadlines[j.Number]
	if !reserved {
		return
	}
	delete(p.deadlines, j.Number)
	for _, t := range p.of(j.Queue) {
		t.jobs++
		if stats.DoneBy(deadline) {
			t.jobsInTime++
		}
	}
}

// measurePlans adds the figures of a run that had reservations, and of each queue that was asked for some.
func (s *measurement) measurePlans(summary *reports.Summary) {
	if s.plans.all.submitted == 0 {
		return
	}
	measure := func(m reports.Metrics, plans *planTally, queues ...*queueTally) {
		maps.Copy(m, plans.measure(s.types, s.end))
		m["reservations.best_effort_wait_s.mean"] = bestEffortWait(s.measuredJobs(queues))
	}
	measure(summary.Metrics, &s.plans.all, s.jobs.queues...)
	for name, plans := range s.plans.byQueue {
		if plans.submitted > 0 && summary.Queues[name] != nil {
			measure(summary.Queues[name], plans, s.jobs.byName[name])
		}
	}
}

// bestEffortWait is the mean, in seconds, over the jobs that asked for no reservation. A job that was refused one is
// not best-effort work, although it may be run as such.
func bestEffortWait(jobs iter.Seq[[]jobstats.Sample]) float64 {
	var waits jobstats.Moments
	for chunk := range jobs {
		for _, job := range chunk {
			if job.Finished && !job.Reserves {
				waits.Add(float64(job.Wait))
			}
		}
	}
	return waits.Mean() / msPerSecond
}

func (t *planTally) measure(types cluster.Types, end cluster.Time) reports.Metrics {
	m := reports.Metrics{
		"reservations.submitted": float64(t.submitted), "reservations.accepted": float64(t.accepted),
		"reservations.refused": float64(t.refused), "reservations.dropped": float64(t.dropped),
		"reservations.accepted_share": jobstats.Ratio(t.accepted, t.submitted),
		"reservations.jobs":           float64(t.jobs), "reservations.deadlines_met": float64(t.jobsInTime),
	}
	load := sumPlan(t.booked, t.windows, end)
	for i, typ := range types {
		scale, column := float64(typ.Scale()), typ.Column()
		m["reservations.work_accepted_share."+typ.Name] = jobstats.Ratio(t.acceptedMS[i], t.askedMS[i])
		m["reservations.unused_share."+typ.Name] = jobstats.Ratio(load.pastMS[i]-t.usedMS[i], load.pastMS[i])
		m["reservations.unused_"+column+"_s"] = (load.pastMS[i] - t.usedMS[i]) / (msPerSecond * scale)
		m["plan.peak."+column] = typ.Value(load.peak[i])
		m["plan.variance."+column] = load.variance(i) / (scale * scale)
	}
	return m
}
