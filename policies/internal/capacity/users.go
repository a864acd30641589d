package capacity

import (
	"cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A user is one who has a job in a leaf. Once they have none, the record may pass to another.
type user struct {
	parts    []userPart // by partition
	asking   int        // jobs; a user with any is active
	speakers []*app     // whose wait groups have been given a kin because the user is small
	weight   setting
	jobs     [gone]int // by state
	spell    int       // rises when their last job that is not held leaves
	groups   waitGroups
	spare    bool // it is in the roster's list of that name
	name     string
}

type userPart struct {
	changed  bool  // since ratio was worked out
	ratio    int64 // of the partition, in units of 1/ratioOne
	used     resources
	asked    resources // by their admitted jobs
	reserved resources
	masters  resources // admitted, running or not
}

// ratioOne makes float32 ratios whole numbers, whose sums are exact in any order.
const ratioOne = 1 << 52

// A roster is the users of a leaf.
type roster struct {
	users          map[string]*user
	records, spare []*user // all, and those that have been without a job
	active         int
	activeWeight   float64
	onlyWaiting    int // users with a waiting job and no admitted one
}

// userTotals are what the user limit is made of, in one partition of a leaf.
type userTotals struct {
	activeUsed       resources
	asked, mostAsked resources // by all users, and at least the most by any one
	least, most      resources // the guarantee or at least a unit, and the most that a user of weight 1 may have
	safe             resources // a user of weight 1 or more who uses no more is within the limit, whatever the others do
	ratios           int64
	changedUsers     []*userPart
}

func (q *queue) user(name string) *user {
	u := q.users[name]
	if u == nil {
		u = q.blankUser()
		u.name, u.weight, q.users[name] = name, cmp.Or(q.weights[name], setting{value: 1}), u
	}
	return u
}

// blankUser returns a record whose accounts are empty, so that memory follows the users with a job and not all there have been.
func (q *queue) blankUser() (u *user) {
	for last := len(q.spare) - 1; last >= 0; last-- {
		u, q.spare = q.spare[last], q.spare[:last]
		if u.spare = false; u.jobs == [gone]int{} {
			delete(q.users, u.name)
			return u
		}
	}
	u = &user{parts: make([]userPart, len(q.shares)), spell: 1}
	q.records = append(q.records, u)
	return u
}

// ask books n times some room as asked for.
func (s *Scheduler) ask(u *user, leaf *share, room *resources, n int) {
	part := &u.parts[leaf.partition.id]
	for t, amount := range room[:s.width] {
		part.asked[t] += amount * int64(n)
		leaf.asked[t] += amount * int64(n)
		if n > 0 {
			leaf.mostAsked[t] = max(leaf.mostAsked[t], part.asked[t])
		}
	}
}

// charge books n times some room to a user, their leaf and the queues above it.
func (s *Scheduler) charge(u *user, leaf *share, room *resources, n int) {
	part, active := &u.parts[leaf.partition.id], int64(count(u.asking > 0))
	for t, amount := range room[:s.width] {
		amount *= int64(n)
		part.used[t] += amount
		leaf.activeUsed[t] += amount * active
		for sh := leaf; sh != nil; sh = sh.parent {
			sh.used[t] += amount
		}
	}
	if leaf.userChanged(part); len(u.speakers) > 0 && !s.fits(&part.used, &leaf.safe) {
		s.silence(u)
	}
	for sh := leaf; sh.parent != nil; sh = sh.parent {
		sh.touch()
	}
}

func (sh *share) userChanged(part *userPart) {
	if !part.changed {
		part.changed, sh.changedUsers = true, append(sh.changedUsers, part)
	}
}

func (u *user) isPresent() bool { return u.jobs[waiting]+u.jobs[admitted] > 0 }
func (u *user) onlyWaits() bool { return u.jobs[waiting] > 0 && u.jobs[admitted] == 0 }

// recount moves one of a user's jobs between states; gone stands for none.
func (q *queue) recount(u *user, from, to state) {
	wasPresent := u.isPresent()
	q.onlyWaiting -= count(u.onlyWaits())
	if from != gone {
		u.jobs[from]--
	}
	if to != gone {
		u.jobs[to]++
	}
	q.onlyWaiting += count(u.onlyWaits())
	if wasPresent && !u.isPresent() {
		u.spell++
		q.setAsking(u, 0)
	}
	if !u.spare && u.jobs == [gone]int{} {
		u.spare, q.spare = true, append(q.spare, u)
	}
}

// beginAsking follows a count's rise from 0. It counts only while the user has an admitted job.
func (a *app) beginAsking() {
	if u := a.user; a.askingIn != u.spell && u.jobs[admitted] > 0 {
		a.askingIn = u.spell
		a.leaf.setAsking(u, u.asking+1)
	}
}

func (a *app) endAsking() {
	if u := a.user; a.askingIn == u.spell {
		a.leaf.setAsking(u, u.asking-1)
	}
	a.askingIn = 0
}

func (q *queue) setAsking(u *user, jobs int) {
	if change := count(jobs > 0) - count(u.asking > 0); change != 0 {
		if q.active += change; q.active == 0 {
			q.activeWeight = 0
		} else {
			q.activeWeight += product(int64(change), u.weight.value)
		}
		for i := range q.shares {
			q.shares[i].activeUsed.Add(&u.parts[i].used, change)
		}
	}
	u.asking = jobs
}

// shareChanged follows a change of a share's guarantee, its maximum or its partition's total.
func (s *Scheduler) shareChanged(sh *share) {
	sh.touch()
	sh.least = s.on(&sh.partition.total).max(sh.guarantee, s.unit)
	sh.parent.unseated, sh.fullLoad = true, s.on(&sh.partition.total).magnitude(&sh.least)
	if sh.fraction == 0 {
		sh.fullLoad = s.on(&sh.partition.total).magnitude(&sh.partition.total)
	}
	sh.most = s.down(sh.maximum)
	if sh.boundByFactor() {
		sh.most = s.floorTimes(sh.least, sh.queue.userLimitFactor.value)
	}
	switch percent := int64(sh.queue.minUserPercent.value); {
	case !s.hasOneOrder() || s.plain:
	case percent == 100:
		sh.safe = sh.most
	default:
		sh.safe = s.each(sh.least, func(amount int64) int64 { return amount/100*percent + amount%100*percent/100 }).Min(sh.most)
	}
	for _, u := range sh.queue.records {
		sh.userChanged(&u.parts[sh.partition.id])
		s.silence(u)
	}
}

// hasOneOrder reports whether user limits are applied on the scale on which they are worked out.
func (s *Scheduler) hasOneOrder() bool { return !s.Quirks || !s.dominant || len(s.partitions) == 1 }

// isSmall reports whether a user is safe in each partition.
func (s *Scheduler) isSmall(u *user, leaf *queue) bool {
	for i := range leaf.shares {
		if !s.fits(&u.parts[i].used, &leaf.shares[i].safe) {
			return false
		}
	}
	return u.weight.value >= 1
}

func (sh *share) boundByFactor() bool {
	return sh.queue.userLimitFactor.value >= 0 && !sh.guarantee.IsZero()
}

// isOver reports whether a user is past their limit. The next container does not count, so they end up one past it.
func (s *Scheduler) isOver(sh *share, u *user, used *resources) bool {
	return sh.queue.limitsUsers && s.exceedsLimit(sh, u, used)
}

func (s *Scheduler) exceedsLimit(sh *share, u *user, used *resources) bool {
	total := s.overScale(sh)
	switch {
	case u.weight.value < 1:
	case s.fits(used, &sh.safe):
		return false
	case sh.queue.minUserPercent.value == 100 && s.hasOneOrder() && !total.below(&sh.most, used):
		return false // at 100% the limit grows with what the leaf uses, up to most
	}
	return total.less(s.userLimit(sh, u), *used)
}

// overScale compares a user's use with their limit. Hadoop works the limit out on the partition, but applies it on the cluster.
func (s *Scheduler) overScale(sh *share) scale {
	if s.Quirks {
		return s.on(&s.total)
	}
	return s.on(&sh.partition.total)
}

func (s *Scheduler) userLimit(sh *share, u *user) resources {
	if !sh.queue.limitsUsers {
		return sh.maximum
	}
	return s.limitBeside(sh, u, s.inUse(sh), sh.activeUsed.Plus(s.unit), sh.queue.activeWeight)
}

// limitBeside returns a user's limit where some room is to be split evenly among users of some weight in all.
func (s *Scheduler) limitBeside(sh *share, u *user, inUse, room resources, weight float64) resources {
	var even resources
	if weight > 0 {
		even = s.each(room, func(amount int64) int64 { return s.ceil(s.over(float64(amount), weight)) })
	}
	due := s.each(inUse, func(amount int64) int64 {
		return s.ceil(float64(s.floor(product(amount, sh.queue.minUserPercent.value))) / 100)
	})
	total := s.on(&sh.partition.total)
	return s.down(s.floorTimes(s.up(total.min(total.max(even, due), sh.most)), u.weight.value))
}

// inUse returns what the minimum percentage is taken of: the guarantee or, once that is used up, a unit more than is used.
func (s *Scheduler) inUse(sh *share) resources {
	used, total := s.up(sh.used), &sh.partition.total
	if s.dominant {
		for _, part := range sh.changedUsers {
			ratio := s.ceil(min(s.ratio(&part.used, total), 2) * ratioOne) // above 1 only while nodes are leaving
			sh.ratios, part.ratio, part.changed = sh.ratios+ratio-part.ratio, ratio, false
		}
		sh.changedUsers = sh.changedUsers[:0]
		used = s.part(*total, s.f(float64(sh.ratios)/ratioOne))
	}
	if s.on(total).less(used, sh.least) {
		return sh.least
	}
	return used.Plus(s.unit)
}

// userReason names the setting that keeps a user who is over their limit from more.
func (s *Scheduler) userReason(sh *share, u *user, used *resources) *sim.Reason {
	switch pastMost := s.overScale(sh).less(s.floorTimes(sh.most, u.weight.value), *used); {
	case u.weight.value < 1:
		return u.weight.reason
	case pastMost && sh.boundByFactor():
		return sh.queue.userLimitFactor.reason
	case pastMost || sh.queue.minUserPercent.value == 100:
		return nil // it is the queue's maximum, or the cluster
	}
	return sh.queue.minUserPercent.reason
}

// Headroom returns what the ResourceManager would tell a job's master: the room that is left under the job's user and queue
// limits and in the cluster, in the partition of its first waiting request.
func (s *Scheduler) Headroom(j *sim.Job) cluster.Resources {
	a, partition := appOf(j), 0
	if r := j.FirstWaiting(); r != nil {
		partition = requestOf(r).home
	}
	leaf := &a.leaf.shares[partition]
	room := s.userLimit(leaf, a.user).Minus(a.user.parts[partition].used)
	for sh := leaf; sh != nil; sh = sh.parent {
		room = room.Min(sh.maximum.Minus(sh.used))
	}
	free := leaf.partition.Free()
	copy(room[s.types:], free[s.types:])
	return pos(room.Min(free))
}
