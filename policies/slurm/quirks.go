package slurm

import "github.com/planstep/planstep/internal/bitset"

// quirks are where Slurm does what nobody would ask for. The option of that name turns them all on.
type quirks struct {
	allMemory      bool // a job without memory, where there is no default, takes all of each node's
	shortRunWins   bool // a run that is too short for a job beats a smaller one that is long enough
	llnStopsEarly  bool // see endsSearch
	oneMoreDeep    bool // a short pass tries one job more than default_queue_depth
	touchingCounts bool // a booking that begins just when a job would end is in its way
	endsInBatches  bool // a forecast takes running jobs away in batches that double, and plans for the last of a batch
	staysExclusive bool // a job that has been tried in an exclusive partition is exclusive in all its others
	gpuOffsets     bool // see below
}

func quirksOf(on bool) quirks { return quirks{on, on, on, on, on, on, on, on} }

// lastInTheWay returns the last second at which a booking can begin and be in the way of a job that ends at another.
func (q *quirks) lastInTheWay(end int64) int64 {
	if q.touchingCounts {
		return end
	}
	return end - 1
}

// endsSearch reports whether LLN settles for a node because it has as many free CPUs as the one taken before it.
func (q *quirks) endsSearch(favourite, last *node) bool {
	return q.llnStopsEarly && last != nil && last.rank == favourite.rank &&
		last.free.cores*last.threads == favourite.free.cores*favourite.threads
}

// A node's offset is what Slurm's test of a job with GPUs leaves in the node's weight for scheduling. Among nodes of one
// Weight, those with a higher offset are taken first, by any job, until the nodes are next looked at.

func (s *Scheduler) setOffset(i int, offset int64) {
	s.nodes[i].offset = offset
	s.withOffset.Put(i, offset > 0)
	s.rerank(i)
}

func (s *Scheduler) offsetsWeights(d *need) bool {
	return d.gpus > 0 && s.quirks.gpuOffsets && !s.byLines
}

func (s *Scheduler) offsetFor(d *need, i int) {
	if d.whole {
		s.setOffset(i, s.nodes[i].all.gpus)
	} else {
		s.setOffset(i, d.gpus)
	}
}

// offsetForChoice comes first in a choice among the given nodes.
func (s *Scheduler) offsetForChoice(j *job, d *need, given bitset.Set) {
	if !s.offsetsWeights(d) {
		return
	}
	tested := s.chooser.listed[:0]
	for i := range given.All() {
		n := &s.nodes[i]
		if n.all.gpus >= d.gpus && n.free.memory >= s.partOn(d, d.ask, n).memory &&
			(!d.whole || n.free.gpus == n.all.gpus) {
			tested = append(tested, i)
		}
	}
	s.chooser.listed = tested
	for _, i := range tested {
		if len(tested) >= j.nodes && s.nodes[i].free.gpus >= d.gpus {
			s.offsetFor(d, i)
		}
	}
}

// probe is Slurm's test of whether a job could ever run on the suitable nodes that were just looked at: on those of
// them that are usable, if they are enough, and else on all. It changes nothing but offsets.
func (s *Scheduler) probe(j *job, d *need, looked, usable bitset.Set) {
	if !s.offsetsWeights(d) {
		return
	}
	if bitset.CountBoth(usable, d.able) >= j.nodes {
		looked = usable
	}
	if looked.Count() < j.nodes {
		return
	}
	for i := range looked.All() {
		if s.nodes[i].all.gpus >= d.gpus {
			s.offsetFor(d, i)
		}
	}
}

// lookWithQuirks is their part in a look at some suitable nodes.
func (s *Scheduler) lookWithQuirks(j *job, d *need, looked bitset.Set) {
	if looked.Meets(s.withOffset) {
		for i := range looked.All() {
			s.setOffset(i, 0)
		}
	}
	if s.wouldStayExclusive(j, d.partition) && looked.Count() > 0 {
		j.flags.exclusive = true
		s.findNeeds(j)
		s.engine.Regroup(j.Sim)
	}
}

func (s *Scheduler) wouldStayExclusive(j *job, p *partition) bool {
	return s.quirks.staysExclusive && p.options.Exclusive && len(j.places) > 1 && !j.flags.exclusive
}
