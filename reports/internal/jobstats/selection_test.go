package jobstats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports"
)

func TestPercentilesAreThoseOfSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	shapes := map[string]func() float64{
		"equal":       func() float64 { return 7 },
		"mostly zero": func() float64 { return max(0, random.NormFloat64()-1) * 1e6 },
		"heavy tail":  func() float64 { return math.Exp(random.Float64() * 30) },
		"crowded":     func() float64 { return []float64{0, 1e12 + random.Float64()*5e4}[min(1, random.IntN(50))] },
	}
	for name, shape := range shapes {
		for _, count := range []int{1, 2, 20, 100, fewEnough + 1, 50_000} {
			var samples []Sample
			var waits []float64
			for range count {
				wait := cluster.Time(shape())
				samples = append(samples, Sample{Wait: wait, Finished: true}, Sample{Wait: 1 << 50})
				waits = append(waits, wait.Seconds())
			}
			m := reports.Metrics{}
			Measure(m, slices.Chunk(samples, 256))
			slices.Sort(waits)
			for _, percent := range percents {
				want := waits[int(math.Ceil(float64(percent*count)/100))-1]
				if got := m[fmt.Sprint("wait_s.p", percent)]; got != want {
					t.Errorf("%s, %d values: p%d is %v, want %v", name, count, percent, got, want)
				}
			}
		}
	}
}
