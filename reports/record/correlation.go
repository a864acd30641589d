package record

import (
	"math"
	"math/bits"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports/internal/jobstats"
)

// rankBits is how many leading bits of a time decide its rank. Times within 0.025% of each other may tie.
const rankBits = 13

// A ranking gives times their ranks from a histogram, so that its memory does not grow with their number. Each bin has
// a count at first, and after [ranking.finish] its times' mean rank, less the mean of all ranks.
type ranking []float64

func rankBin(t cluster.Time) int {
	shift := max(0, bits.Len64(uint64(t))-rankBits)
	return shift<<(rankBits-1) + int(t>>shift)
}

func newRanking(greatest cluster.Time) ranking { return make(ranking, rankBin(greatest)+1) }

// finish turns the counts into ranks, and returns the sum of the squares of all times' ranks.
func (r ranking) finish(total float64) (squares float64) {
	below := 0.0
	for bin, count := range r {
		if count > 0 {
			r[bin] = below + (count-total)/2
			squares += float64(count * r[bin] * r[bin]) // conversions forbid fused multiply-adds
			below += count
		}
	}
	return squares
}

// rankCorrelation returns Spearman's coefficient of the pairs that each shows, with mean ranks for ties. It is NaN if
// either side never varies. It needs the greatest value of each side, and calls each twice.
func rankCorrelation(greatestX, greatestY float64, each func(see func(x, y cluster.Time))) float64 {
	xs, ys := newRanking(cluster.Time(greatestX)), newRanking(cluster.Time(greatestY))
	total, products := 0.0, 0.0
	each(func(x, y cluster.Time) {
		xs[rankBin(x)]++
		ys[rankBin(y)]++
		total++
	})
	squares := xs.finish(total) * ys.finish(total)
	each(func(x, y cluster.Time) { products += float64(xs[rankBin(x)] * ys[rankBin(y)]) })
	return max(-1, min(1, jobstats.Ratio(products, math.Sqrt(squares))))
}
