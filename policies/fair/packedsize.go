package fair

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// A packedSize is the first three types of some amounts, each cut to a range, for the caches to compare cheaply. If one
// amount fits another, so do their packed sizes.
type packedSize struct{ memory, vcores, third int32 }

const mostPacked = 1 << 30

var (
	anyRoom = packedSize{mostPacked, mostPacked, mostPacked}          // the room that every size fits
	noSize  = packedSize{math.MaxInt32, math.MaxInt32, math.MaxInt32} // the size that fits no room
)

func packAmount(amount int64) int32 { return int32(max(min(amount, mostPacked), -1)) }

func pack(r *cluster.Resources) packedSize {
	return packedSize{packAmount(r[0]), packAmount(r[1]), packAmount(r[2])}
}

func (p packedSize) unpack() cluster.Resources {
	return cluster.Resources{int64(p.memory), int64(p.vcores), int64(p.third)}
}

func (p packedSize) fits(room packedSize) bool {
	return p.memory <= room.memory && p.vcores <= room.vcores && p.third <= room.third
}

func (p packedSize) min(other packedSize) packedSize {
	return packedSize{min(p.memory, other.memory), min(p.vcores, other.vcores), min(p.third, other.third)}
}
