package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// Each of the engine's events first updates the state of the rules, and then tells the caches.

// NodeUp notes that the cluster has grown.
func (s *Scheduler) NodeUp(n *sim.Node) {
	s.tables.NodeUp(n)
	s.caches.resized = true
}

// NodeDown ends the node's claims.
func (s *Scheduler) NodeDown(n *sim.Node) {
	s.claims.drop(n, func(*claim) bool { return true })
	s.tables.NodeDown(n)
	s.caches.resized = true
}

// SortRestarts goes by submission, or under quirks as Hadoop's tables do.
func (s *Scheduler) SortRestarts(jobs []*sim.Job) { s.tables.SortRestarts(jobs, false) }

// JobEntered makes a job runnable, unless its user or a queue runs too many.
func (s *Scheduler) JobEntered(entered *sim.Job) {
	j := s.tree.newJob(entered)
	s.tree.warnOfNoMemory(j)
	s.admission.enter(j)
}

// JobLeft lets in the jobs that waited for its place.
func (s *Scheduler) JobLeft(j *sim.Job) { s.admission.leave(JobOf(j)) }

// JobMoved takes a job to its new leaf.
func (s *Scheduler) JobMoved(j *sim.Job, _ *sim.Queue) {
	s.admission.move(JobOf(j), QueueOf(j.Queue()))
}

// Asked adds to a job's demand.
func (s *Scheduler) Asked(r *sim.Request, n int) {
	j, size := JobOf(r.Job()), r.Size()
	j.addWanted(size[:len(s.calc.types)], n)
	if s.options.SizeBasedWeight {
		j.weighBySize()
	}
	s.assigner.waiting += n
	if r.Gang() > 1 {
		s.hasGangs = true
	}
	if r.Waiting() == 0 {
		s.assigner.guard.Forget(r)
	}
	s.delays.asked(r, n)
	setUnseen(&s.runContext, j.Job)
	s.caches.asked(j, r)
}

// Started turns demand into usage.
func (s *Scheduler) Started(c *sim.Container) {
	r := c.Request()
	j, size := JobOf(r.Job()), &s.caches.sizes.of(r).amounts
	j.allocate(size[:len(s.calc.types)], c.Count())
	s.assigner.waiting -= c.Count()
	s.busy = true
	if r.IsMaster() {
		j.leaf.addMasters(size, 1)
		s.holds.addMaster(c.Node(), size, 1)
	}
	if j.claims > 0 {
		s.claims.spend(j, c.Node(), size.Times(c.Count()))
	}
	s.tables.Started(c, &j.containers)
	s.caches.started(j, c)
}

// Resized follows a suspension or a resumption. What a suspension takes stays part of the job's demand.
func (s *Scheduler) Resized(c *sim.Container, change cluster.Resources) {
	j := JobOf(c.Job())
	j.allocate(change[:], c.Count())
	if resumed := change.Holds(&cluster.Resources{}); resumed {
		s.claims.spend(j, c.Node(), change.Times(c.Count()))
	}
	s.causes.released(c.Node())
	s.caches.resizedContainer(j, c.Node())
}

// Ended takes containers off usage and demand.
func (s *Scheduler) Ended(c *sim.Container, _ sim.Outcome) {
	r := c.Request()
	j, size := JobOf(r.Job()), &s.caches.sizes.of(r).amounts
	if s.suspends {
		taken := size.Minus(c.Allocation())
		j.allocate(taken[:], c.Count()) // so that it is no longer wanted, and goes with the rest
		s.assigner.resumer.Forget(c)
	}
	j.addUsage(size[:len(s.calc.types)], -c.Count())
	if s.options.SizeBasedWeight {
		j.weighBySize()
	}
	if r.IsMaster() {
		j.leaf.addMasters(size, -1)
		s.holds.addMaster(c.Node(), size, -1)
	}
	s.causes.released(c.Node())
	s.tables.Ended(c, &j.containers)
	s.caches.ended(j, c)
}

// Held counts a hold.
func (s *Scheduler) Held(h *sim.Hold) {
	j := JobOf(h.Request().Job())
	s.holds.add(j, 1)
	s.tables.Held(h, &j.containers)
	s.caches.nodes.held(h.Node())
}

// Dropped frees the node for others, and the job to hold another.
func (s *Scheduler) Dropped(h *sim.Hold, used bool) {
	j := JobOf(h.Request().Job())
	s.holds.add(j, -1)
	s.tables.Dropped(h)
	s.caches.dropped(j, h, used)
}
