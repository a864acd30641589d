package slurm

import (
	"slices"

	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/policies/slurm/state"
	"github.com/planstep/planstep/sim"
)

// An ask is what a job asks for on one node.
type ask struct {
	tasks              int
	cpus, memory, gpus int64
	perCPU             int64 // in place of memory; see [partition.complete]
}

// A need is what the jobs have in common that fit the same nodes of a partition.
type need struct {
	needKey
	gres []int64 // by [resourceTypes.gres]; nil if it needs none of those

	suitable bitset.Set // the nodes that are large enough and have the features
	able     bitset.Set // those that it fits when they are empty
	planned  bitset.Set // those that a forecast considers
	each     part       // what it is allocated on the first able one
	uniform  bool       // it has as many CPUs on each of the others

	fills      bool // it fits only nodes that are empty
	evenOffers bool // those offer it the same when they are empty
	fitState
	outlook outlook
}

type needKey struct {
	partition *partition
	ask
	whole               bool
	shape               int
	constraint, gpuType string
	strict              *sim.Request // whose own places are the only ones allowed
}

// A part is what a job is allocated on one node.
type part struct {
	room
	node int
	cpus int64 // as reported and billed
	gres []int64
}

// findNeeds follows whatever changes the nodes that a job could use.
func (s *Scheduler) findNeeds(j *job) {
	j.traceless = false
	if j.phase == pending {
		s.queueChanges++
	}
	for i := range j.places {
		p := &j.places[i]
		key := needKey{
			partition: p.partition, ask: p.complete(j.ask, j.flags.memPerCPU),
			whole: j.flags.exclusive || p.options.Exclusive || s.linear,
			shape: j.request.Shape(), constraint: j.flags.constraint, gpuType: j.flags.gpuType,
		}
		if j.request.Strict() {
			key.strict = j.request
		}
		p.need = s.needOf(key, j.request)
		if p.queued {
			s.leaveClass(j, p)
			s.joinClass(j, p)
		}
	}
}

func (s *Scheduler) newNeed(key needKey, r *sim.Request) *need {
	d := &need{needKey: key, suitable: s.newSet(), able: s.newSet(), planned: s.newSet()}
	d.uniform, d.fills, d.evenOffers = true, true, true
	gpuType := slices.Index(s.types.gpuTypes, key.gpuType)
	if len(s.types.others) > 0 || gpuType >= 0 {
		d.gres = make([]int64, s.types.gres())
		for k, t := range s.types.others {
			d.gres[k] = r.Need()[t] * int64(key.tasks)
		}
		if gpuType >= 0 {
			d.gres[len(s.types.others)+gpuType] = key.gpus
		}
	}
	if key.gpuType != "" && gpuType < 0 {
		return d
	}
	for i := range key.partition.nodes.All() {
		n := &s.nodes[i]
		if !r.MayUse(n.sim) || !d.suits(n) {
			continue
		}
		d.suitable.Add(i)
		if n.realMemory() >= d.cpus*d.perCPU {
			d.planned.Add(i)
		}
		if allocation := s.partOn(d, d.ask, n); n.all.holds(allocation.room) && holdsAll(n.allGres, d.gres) {
			d.able.Add(i)
			if d.each.cores == 0 {
				d.each = allocation
				d.each.node = i
			}
			first := &s.nodes[d.each.node]
			d.uniform = d.uniform && allocation.cpus == d.each.cpus && n.threads == first.threads
			d.fills = d.fills && s.leavesNoRoom(&allocation, n)
			d.evenOffers = d.evenOffers && s.offerOf(d, n, &n.all) == s.offerOf(d, first, &first.all)
		}
	}
	return d
}

// suits compares a node's configuration with the job. Memory is compared even where it is not allocated.
func (d *need) suits(n *node) bool {
	return n.cpus() >= d.cpus && n.realMemory() >= d.memoryFor(1) && meets(n.line.Features, d.constraint)
}

// partOn returns what a job would be allocated on a node, but for its generic resources. Jobs never share a core, and
// having a whole node adds no memory.
func (s *Scheduler) partOn(d *need, a ask, n *node) (p part) {
	switch {
	case d.whole:
		p.cores, p.cpus, p.gpus = n.all.cores, n.cpus(), max(n.all.gpus, a.gpus)
	case n.threads == 1:
		p.cores, p.cpus, p.gpus = a.cpus, a.cpus, a.gpus
	default:
		p.cores, p.cpus, p.gpus = ceilDiv(a.cpus, n.threads), a.cpus, a.gpus
		if s.byCore {
			p.cpus = p.cores * n.threads
		}
	}
	if s.options.CountMemory {
		p.memory = a.memoryFor(p.cpus)
		if p.memory == 0 && s.quirks.allMemory {
			p.memory = n.all.memory
		}
	}
	return p
}

// fits reports whether what a job would be allocated on a suitable node is free.
func (s *Scheduler) fits(d *need, i int) bool {
	n := &s.nodes[i]
	return n.free.cores > 0 && n.free.holds(s.partOn(d, d.ask, n).room) && holdsAll(n.freeGres, d.gres) &&
		!s.down.Has(i)
}

func holdsAll(have, need []int64) bool {
	for k, amount := range need {
		if amount > have[k] {
			return false
		}
	}
	return true
}

// gresOn returns the generic resources that a job takes of a node now. GPUs of no stated type are taken in the order
// of the types, and those that have none last.
func (s *Scheduler) gresOn(d *need, p *part) []int64 {
	free := s.nodes[p.node].freeGres
	if free == nil {
		return nil
	}
	taken, left := make([]int64, len(free)), p.gpus
	copy(taken, d.gres)
	if d.gpuType != "" {
		left -= d.gpus
	}
	for k := len(s.types.others); k < len(free); k++ {
		more := min(left, free[k]-taken[k])
		taken[k] += more
		left -= more
	}
	return taken
}

// offer returns how many CPUs a node that the job fits could give it. The choice prefers small offers.
func (s *Scheduler) offer(d *need, i int) int64 {
	n := &s.nodes[i]
	if d.fills && !s.uncached || s.backfill.forecaster.emptied.Has(i) { // it is empty, even if a forecast has not made it look so
		return s.offerOf(d, n, &n.all)
	}
	return s.offerOf(d, n, &n.free)
}

func (s *Scheduler) offerOf(d *need, n *node, free *room) int64 {
	if d.gpus > 0 && !s.byLines || s.linear {
		return d.cpus
	}
	cpus := free.cores * n.threads
	if s.options.CountMemory && d.perCPU > 0 {
		byMemory := free.memory / d.perCPU
		if s.byCore {
			byMemory -= byMemory % n.threads
		}
		cpus = min(cpus, byMemory)
	}
	return cpus
}

// amountsOn returns what a job would be allocated on some nodes in all.
func (s *Scheduler) amountsOn(j *job, d *need, nodes []int) (total state.Amounts) {
	for k, i := range nodes {
		p := s.partOn(d, s.askOn(j, d, k), &s.nodes[i])
		total[state.CPU] += p.cpus
		total[state.Memory] += p.memory
		total[state.GPU] += p.gpus
	}
	total[state.Node] = int64(len(nodes))
	return total
}

// expect notes the CPUs that the nodes found for a job would give it. Its priority and its limits go by those.
func (s *Scheduler) expect(j *job, d *need, nodes []int) {
	cpus := s.amountsOn(j, d, nodes)[state.CPU]
	j.Expected[state.CPU] = cpus
	if d.perCPU > 0 {
		j.Expected[state.Memory] = cpus * d.perCPU
	}
}

// removeClosed takes out of a set the nodes that the job is not even tried on.
func (s *Scheduler) removeClosed(d *need, nodes bitset.Set) {
	nodes.RemoveAll(s.clearing)
	if d.whole {
		nodes.RemoveAll(s.busy)
	} else {
		nodes.RemoveAll(s.whole)
	}
}
