package capacity

import (
	"cmp"

	"github.com/planstep/planstep/policies/capacity/internal/calc"
)

// A user is one who has a job in a leaf.
type user struct {
	parts      []userPart // by partition
	asking     int        // jobs
	merged     mergedGroupCache
	weight     setting
	jobs       [absent]int // by state
	generation int         // without quirks, rises when their last runnable job leaves, which ends all their asking
	groups     waitGroups
	active     bool // they count in the user limit
	known      bool // to Hadoop, which forgets a user with their last runnable job
	inSpare    bool // it is in the list of that name
	name       string
}

// A userPart is a user in one partition.
type userPart struct {
	ratio    ratioEntry
	drift    driftEntry
	used     resources // includes what is reserved
	asked    resources // by their admitted jobs
	reserved resources
	masters  resources // admitted, running or not
}

func (u *user) runnableJobs() int { return u.jobs[waiting] + u.jobs[admitted] }
func (u *user) onlyWaits() bool   { return u.jobs[waiting] > 0 && u.jobs[admitted] == 0 }
func (u *user) hasNoJob() bool    { return u.jobs == [absent]int{} }

// users are those of one leaf (Hadoop: UsersManager).
type users struct {
	leaf         *queue
	byName       map[string]*user
	all, spare   []*user // every record, and those that have been without a job
	asking       int     // users with an asking job
	active       int
	activeWeight float64
	onlyWaiting  int // users with a waiting job and no admitted one

	// For quirks; see staleusers.go.
	version     int // rises whenever Hadoop drops the user limits that it keeps
	seenWaiting int // onlyWaiting, when Hadoop last counted
}

func newUsers(leaf *queue) users { return users{leaf: leaf, byName: map[string]*user{}, version: 1} }

// named returns a user's record, which it makes if need be.
func (us *users) named(name string) *user {
	u := us.byName[name]
	if u == nil {
		u = us.blank()
		u.name = name
		u.weight = cmp.Or(us.leaf.weights[name], setting{value: 1})
		us.byName[name] = u
	}
	return u
}

// blank returns a record whose accounts are empty. It takes over that of a user who has no job any more, so that memory
// follows the users who have one and not all that there have been.
func (us *users) blank() *user {
	for last := len(us.spare) - 1; last >= 0; last-- {
		u := us.spare[last]
		us.spare = us.spare[:last]
		u.inSpare = false
		if u.hasNoJob() && u.asking == 0 {
			delete(us.byName, u.name)
			return u
		}
	}
	u := &user{parts: make([]userPart, len(us.leaf.shares)), generation: 1}
	us.all = append(us.all, u)
	return u
}

// moveJob counts one of a user's jobs in another state.
func (us *users) moveJob(u *user, from, to state) {
	hadRunnable := u.runnableJobs() > 0
	us.onlyWaiting -= calc.OneIf(u.onlyWaits())
	if from != absent {
		u.jobs[from]--
	}
	if to != absent {
		u.jobs[to]++
	}
	us.onlyWaiting += calc.OneIf(u.onlyWaits())
	u.known = u.known || to != absent
	if hadRunnable && u.runnableJobs() == 0 {
		us.forget(u)
	}
	if u.hasNoJob() && !u.inSpare {
		u.inSpare = true
		us.spare = append(us.spare, u)
	}
}

// forget follows the leaving of a user's last runnable job. Hadoop goes on counting their other jobs as asking, those
// that are non-runnable or start again, and so they cannot become active until all of those have stopped
// (Hadoop: UsersManager.removeUser).
func (us *users) forget(u *user) {
	u.known = false
	us.setActive(u, false)
	if !us.leaf.tree.Quirks {
		u.generation++
		us.setAsking(u, 0)
	}
}

// beginAsking follows the rise of one of a job's counts from 0. That makes its user active only while they have an
// admitted job (Hadoop: UsersManager.activateApplication).
func (a *app) beginAsking() {
	if u := a.user; a.askingIn != u.generation && u.jobs[admitted] > 0 {
		a.askingIn = u.generation
		a.leaf.users.setAsking(u, u.asking+1)
	}
}

// endAsking follows the fall of the last count to 0 (Hadoop: UsersManager.deactivateApplication). Hadoop
// overlooks the end of an attempt, so under quirks a job that starts again is still asking.
func (a *app) endAsking() {
	if !a.leaf.tree.Quirks || !a.Restarting() {
		a.stopAsking()
	}
}

// takeOverAsking carries that on from the job's previous attempt, unless the job has changed its leaf.
func (a *app) takeOverAsking(previous *app) {
	if previous.leaf == a.leaf {
		a.askingIn = previous.askingIn
	} else {
		previous.stopAsking()
	}
}

func (a *app) stopAsking() {
	if u := a.user; a.askingIn == u.generation {
		a.leaf.users.setAsking(u, u.asking-1)
	}
	a.askingIn = 0
}

// setAsking sets the number of a user's asking jobs. The first makes them active, and the end of the last inactive.
func (us *users) setAsking(u *user, jobs int) {
	change := calc.OneIf(jobs > 0) - calc.OneIf(u.asking > 0)
	u.asking = jobs
	if change != 0 {
		us.asking += change
		us.version++
		us.setActive(u, jobs > 0)
	}
}

// setActive keeps the sums over the active users.
func (us *users) setActive(u *user, active bool) {
	change := calc.OneIf(active) - calc.OneIf(u.active)
	u.active = active
	if change == 0 {
		return
	}
	us.active += change
	us.activeWeight += calc.Product(int64(change), u.weight.value)
	if us.active == 0 {
		us.activeWeight = 0 // whatever rounding has left
	}
	for i := range us.leaf.shares {
		us.leaf.shares[i].userLimit.activeUsed.Add(&u.parts[i].used, change)
	}
}
