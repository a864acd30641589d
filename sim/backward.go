package sim

import "iter"

// Backward yields the request's containers, the latest grant first.
func (r *Request) Backward() iter.Seq[*Container] {
	return func(yield func(*Container) bool) {
		for c := r.containers.last; c != nil && yield(c); c = c.links[byRequest].prev {
		}
	}
}
