// Package stream derives independent random streams from a run's seed, so that a change to one component never
// moves the draws of another.
package stream

import (
	"hash/fnv"
	"math/rand/v2"
)

// A Key names a stream.
type Key uint64

// Of returns the key of a named component under a seed.
func Of(seed uint64, component string) Key {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(component)) // a hash never fails to write
	return Key(hash.Sum64()).At(seed)
}

// At returns the key of the stream's i-th part.
func (k Key) At(i uint64) Key {
	var source rand.PCG
	source.Seed(uint64(k), i)
	source.Seed(source.Uint64(), source.Uint64())
	return Key(source.Uint64())
}

// Uniform returns the key's one draw from the open interval (0, 1).
func (k Key) Uniform() float64 { return (float64(k>>12) + 0.5) / (1 << 52) }

// Rand returns a generator at the start of the stream.
func (k Key) Rand() *rand.Rand { return rand.New(rand.NewPCG(uint64(k), uint64(k.At(0)))) }
