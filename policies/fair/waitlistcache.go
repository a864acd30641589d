package fair

// A waitlistCache keeps the waitlists of all queues in order, and holds the job that comes first in all. A change in a
// member's usage, demand or weight, and under drf in the cluster, invalidates its place. Members move only at the next
// refresh, so the many containers of one job that end in an instant move it once.
type waitlistCache struct {
	calc     *calculator
	root     *Queue
	first    *Job     // nil if none waits, or if it takes a refresh to know
	jobs     []*Job   // that may be out of place
	leaves   []*Queue // likewise, and so may be the queues above them
	observer Observer // nil without preemption

	takesTurns bool // members of some waitlist do
}

func (c *waitlistCache) invalidateJob(j *Job) {
	c.addJob(j)
	c.invalidateLeaf(j.leaf)
}

func (c *waitlistCache) invalidateLeaf(leaf *Queue) {
	c.addLeaf(leaf)
	c.first = nil
}

func (c *waitlistCache) addJob(j *Job) {
	if !j.misplaced {
		j.misplaced = true
		c.jobs = append(c.jobs, j)
	}
}

func (c *waitlistCache) addLeaf(leaf *Queue) {
	if !leaf.misplaced {
		leaf.misplaced = true
		c.leaves = append(c.leaves, leaf)
	}
}

// moveFirst is invalidateJob for the first job, if that still waits. It finds who is first now, and leaves all else to
// the next refresh.
func (c *waitlistCache) moveFirst() {
	j, moved := c.first, false
	c.addJob(j)
	c.addLeaf(j.leaf)
	for m, q := &j.member, j.leaf; q != nil; m, q = &q.member, q.parent {
		if q.waitlist.size > 1 {
			q.waitlist.moveFirst(m, c.calc, q.policy)
			moved = true
		}
	}
	if moved {
		c.takesTurns = true
		c.findFirst()
	}
}

func (c *waitlistCache) findFirst() {
	m := c.root.waitlist.first()
	for m.job == nil {
		m = m.queue.waitlist.first()
	}
	c.first = m.job
}

// endTurns makes the waitlists whole again after moveFirst.
func (c *waitlistCache) endTurns() {
	if !c.takesTurns {
		return
	}
	c.takesTurns = false
	for _, leaf := range c.leaves {
		for q := leaf; q != nil; q = q.parent {
			q.waitlist.endTurns()
		}
	}
}

// remove takes a job out at once, since it may next be in another leaf.
func (c *waitlistCache) remove(j *Job) {
	if c.observer != nil {
		c.observer.JobChanged(j)
	}
	c.endTurns()
	j.leaf.waitlist.remove(&j.member)
	c.invalidateLeaf(j.leaf)
}

func (c *waitlistCache) refresh() {
	for i, j := range c.jobs {
		c.jobs[i] = nil
		j.misplaced = false
		if c.observer != nil {
			c.observer.JobChanged(j)
		}
		c.update(&j.member, j.leaf, j.isWaiting())
	}
	for _, leaf := range c.leaves {
		leaf.misplaced = false
		if c.observer != nil {
			c.observer.LeafChanged(leaf)
		}
		for q := leaf; q.parent != nil; q = q.parent {
			c.update(&q.member, q.parent, q.waitlist.size > 0)
		}
	}
	c.jobs, c.leaves = c.jobs[:0], c.leaves[:0]
}

func (c *waitlistCache) update(m *member, in *Queue, waits bool) {
	if waits {
		in.waitlist.place(m, c.calc, in.policy)
	} else {
		in.waitlist.remove(m)
	}
}
