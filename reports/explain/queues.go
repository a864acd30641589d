package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports/internal/result"
	"github.com/planstep/planstep/reports/outcome"
)

// An Overview tells why the jobs of a run waited.
type Overview struct {
	Pending  float64              `json:"pending_s"` // summed over all jobs, finished or not
	Waits    []Wait               `json:"waits"`
	Queues   []Queue              `json:"queues"` // those with jobs, the one that was pending longest first
	Worst    []Waiter             `json:"worst_served"`
	Repeated []RepeatedPreemption `json:"repeated_preemption"` // the greatest loss first
	// FutileRule names the rule of Hadoop's by which containers may have been preempted to no use.
	FutileRule string `json:"futile_rule,omitempty"`
	// Unfinished tells the commonest reasons for which jobs were rejected, failed or got stuck.
	Unfinished []string `json:"unfinished,omitempty"`
	// NoContainers tells that containers were preempted, but that the table which shows whose they were was left out.
	NoContainers bool `json:"no_containers,omitempty"`
}

// LargestCause returns the waits of the cause that took the most time in the whole run, as one.
func (o *Overview) LargestCause() Wait { return largestCause(o.Waits) }

// A Queue is the waits of the jobs in one queue.
type Queue struct {
	Name    string  `json:"queue"`
	Jobs    int     `json:"jobs"`
	Pending float64 `json:"pending_s"`
	Waits   []Wait  `json:"waits"`

	ledger ledger
}

// A Waiter is a job with its waits.
type Waiter struct {
	Job     result.Job `json:"-"`
	ID      string     `json:"id"`
	Queue   string     `json:"queue"`
	Pending float64    `json:"pending_s"`
	Waits   []Wait     `json:"waits"`
}

func newWaiter(run *result.Run, job result.Job, l ledger) Waiter {
	return Waiter{job, job.ID, job.Queue, job.Pending.Seconds(), l.waits(run)}
}

const mostWorst = 50

// Run explains all the waits of a run.
func Run(run *result.Run) (*Overview, error) {
	queues, queueOf := map[string]*Queue{}, result.ByKey[*Queue]{}
	worst := result.Top[result.Job]{Most: mostWorst, Order: result.WorstServed}
	var outcomes outcome.Tally
	err := run.EachJob(func(job *result.Job) {
		outcomes.Add(job.ID, job.State, job.Reason)
		q := queues[job.Queue]
		if q == nil {
			q = &Queue{Name: job.Queue, ledger: ledger{}}
			queues[job.Queue] = q
		}
		q.Jobs++
		queueOf.Set(job.Key, q)
		if job.Pending > 0 {
			worst.Add(*job)
		}
	})
	if err != nil {
		return nil, err
	}
	byJob := map[int]ledger{}
	for _, job := range worst.Items() {
		byJob[job.Key] = ledger{}
	}
	err = run.EachWait(func(job int, reason result.Reason, wait cluster.Time) {
		if q := queueOf.Get(job); q != nil {
			q.ledger[reason] += wait
		}
		if l := byJob[job]; l != nil {
			l[reason] += wait
		}
	})
	if err != nil {
		return nil, err
	}
	o := newOverview(run, queues)
	o.Unfinished = outcomes.Lines("")
	for _, job := range worst.Items() {
		o.Worst = append(o.Worst, newWaiter(run, job, byJob[job.Key]))
	}
	if run.Metrics["preemption.containers"] > 0 {
		o.FutileRule = futileRule(run.Dir)
	}
	return o, o.findRepeatedPreemptions(run)
}

func newOverview(run *result.Run, queues map[string]*Queue) *Overview {
	o, all := &Overview{Queues: []Queue{}, Worst: []Waiter{}, Repeated: []RepeatedPreemption{}}, ledger{}
	for _, q := range queues {
		q.Pending = q.ledger.total().Seconds()
		q.Waits = q.ledger.waits(run)
		o.Queues = append(o.Queues, *q)
		for reason, time := range q.ledger {
			all[reason] += time
		}
	}
	slices.SortFunc(o.Queues, func(a, b Queue) int {
		return cmp.Or(cmp.Compare(b.Pending, a.Pending), strings.Compare(a.Name, b.Name))
	})
	o.Pending = all.total().Seconds()
	o.Waits = all.waits(run)
	return o
}
