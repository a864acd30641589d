package fair

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

// A member is a job or a queue, as the queue above it sees it (Hadoop: Schedulable). In this struct and those that
// embed it, what every grant touches comes first.
type member struct {
	listed bool  // it is in the waitlist of the queue above
	part   uint8 // of that waitlist
	chosen bool  // it is in an order of the user's, by its key
	usage  cluster.Resources

	job    *Job // one of these two is set
	queue  *Queue
	weight float64
	entry  waitlistEntry
	rank   Rank // by which it is listed

	wanted cluster.Resources // what a job, or the jobs of a leaf, wait for and want back from suspensions
	key    float64
}

// demand returns what a job, or the jobs of a leaf, use and want.
func (m *member) demand() cluster.Resources { return m.usage.Plus(m.wanted) }

// A Job is one attempt of a [sim.Job] (Hadoop: FSAppAttempt).
type Job struct {
	*sim.Job
	leaf       *Queue
	holds      int
	claims     int32
	containers hashorder.Counter
	runnable   bool // false while a limit on running jobs keeps it back, and once it has left

	misplaced  bool // it is in the waitlistCache's list of jobs to move
	boundStale bool // it is in the boundCache's list of jobs to renew
	boundLoose bool // a renewal might narrow its bound

	// What preemption has last found: whether the job has a deficit of either kind, and until when it is left out.
	fairStarved, minStarved bool
	pausedUntil             cluster.Time

	member
	dormantClaims

	// Preemption is the preemption policy's to use.
	Preemption any
}

// JobOf returns the scheduler's side of the present attempt of a job that has entered.
func JobOf(j *sim.Job) *Job { return j.Tag.(*Job) }

// isWaiting reports whether an offer could interest the job.
func (j *Job) isWaiting() bool {
	return j.runnable && (j.wanted[cluster.Memory] != 0 || !j.wanted.IsZero())
}

// waitsAlone reports whether a waiting job is the only one in all queues.
func (j *Job) waitsAlone() bool {
	for q := j.leaf; q != nil; q = q.parent {
		if q.waitlist.size > 1 {
			return false
		}
	}
	return true
}

// weighBySize sets the weight under size_based_weight (Hadoop: FSAppAttempt.getWeight).
func (j *Job) weighBySize() {
	j.weight = float64(float32(math.Log1p(float64(j.demand()[cluster.Memory])) / math.Ln2))
}

// The methods below keep the totals of a job and of the queues above it. Their amounts may leave out the types that the
// cluster lacks, and n may be negative.

func (j *Job) addWanted(amounts []int64, n int) {
	add(&j.wanted, amounts, n)
	add(&j.leaf.wanted, amounts, n)
}

func (j *Job) addUsage(amounts []int64, n int) {
	add(&j.usage, amounts, n)
	j.leaf.addUsage(amounts, n)
}

// allocate turns what a job wants into usage.
func (j *Job) allocate(amounts []int64, n int) {
	j.addWanted(amounts, -n)
	j.addUsage(amounts, n)
}

// addToLeaf counts all that a job uses and wants in its leaf, or with -1 takes it off.
func (j *Job) addToLeaf(sign int) {
	j.leaf.addUsage(j.usage[:], sign)
	j.leaf.wanted.Add(&j.wanted, sign)
	if master := j.Master(); master != nil && master.Running() > 0 {
		size := master.Size()
		j.leaf.addMasters(&size, sign)
	}
}

// add is [cluster.Resources.Add] for amounts of the first types alone, of which there are at least two.
func add(to *cluster.Resources, amounts []int64, n int) {
	to[cluster.Vcores] += int64(n) * amounts[cluster.Vcores]
	to[cluster.Memory] += int64(n) * amounts[cluster.Memory]
	for t := 2; t < len(amounts); t++ {
		to[t] += int64(n) * amounts[t]
	}
}
