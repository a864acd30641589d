package slurm

import (
	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/sim"
)

// fitCache spares the passes a look at every node for every job.
type fitCache struct {
	needs map[needKey]*need      // so that like jobs share one; nothing invalidates them
	sizes map[needKey][]nodeSize // by partition, shape and constraint; nor those

	touched []int32 // the nodes whose room or state has changed lately, in order
	dropped int     // how many such changes came before those
}

// mostCached bounds the maps. Jobs keep the needs that they have.
const mostCached = 4096

// fitState caches the nodes that a need fits now. The changes in [fitCache.touched] that it has not seen invalidate it.
type fitState struct {
	fitting bitset.Set // nil until it is first asked for
	count   int
	seen    int
}

func (s *Scheduler) needOf(key needKey, r *sim.Request) *need {
	if key.strict != nil {
		return s.newNeed(key, r)
	}
	if s.needs[key] == nil {
		if s.needs == nil || len(s.needs) == mostCached {
			s.needs = map[needKey]*need{}
		}
		s.needs[key] = s.newNeed(key, r)
	}
	return s.needs[key]
}

func (s *Scheduler) nodeSizes(j *job) []nodeSize {
	if j.request.Strict() {
		return s.countNodeSizes(j)
	}
	key := needKey{partition: j.places[0].partition, shape: j.request.Shape(), constraint: j.flags.constraint}
	if s.sizes[key] == nil {
		if s.sizes == nil || len(s.sizes) == mostCached {
			s.sizes = map[needKey][]nodeSize{}
		}
		s.sizes[key] = s.countNodeSizes(j)
	}
	return s.sizes[key]
}

// touch follows a change of a node's room or state.
func (s *Scheduler) touch(i int) {
	if len(s.touched) >= 4*len(s.nodes) {
		s.touched = append(s.touched[:0], s.touched[3*len(s.nodes):]...)
		s.dropped += 3 * len(s.nodes)
	}
	s.touched = append(s.touched, int32(i))
}

// fittingNow returns the nodes that a need fits, and their number. Do not change the set.
func (s *Scheduler) fittingNow(d *need) (bitset.Set, int) {
	if d.seen != s.dropped+len(s.touched) || d.fitting == nil || s.uncached {
		s.refit(d)
	}
	return d.fitting, d.count
}

func (s *Scheduler) refit(d *need) {
	unseen := s.dropped + len(s.touched) - d.seen
	d.seen += unseen
	if d.fitting == nil {
		d.fitting, unseen = s.newSet(), len(s.nodes)
	}
	if unseen >= len(s.nodes) || s.uncached {
		clear(d.fitting)
		for i := range d.able.All() {
			if s.fits(d, i) {
				d.fitting.Add(i)
			}
		}
		d.count = d.fitting.Count()
		return
	}
	for _, node := range s.touched[len(s.touched)-unseen:] {
		i := int(node)
		switch fits := d.able.Has(i) && s.fits(d, i); {
		case fits == d.fitting.Has(i):
		case fits:
			d.fitting.Add(i)
			d.count++
		default:
			d.fitting.Remove(i)
			d.count--
		}
	}
}
