package charts

import (
	"testing"

	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/result"
)

func TestAxisReachesAnOversubscribedVariantThatIsNotTheLast(t *testing.T) {
	var variants []reports.Variant
	for _, share := range []float64{1.5, 0.8} {
		metrics := map[string]reports.Estimate{"utilization.vcores": {N: 1, Mean: &share}}
		variants = append(variants, reports.Variant{Metrics: metrics})
	}
	if top := newScale(result.Describe("utilization.vcores"), variants).axis.Max; top < 150 {
		t.Errorf("the axis ends at %v%%", top)
	}
}

func TestIntervalsAreCutOnlyToWhatIsPossible(t *testing.T) {
	for key, test := range map[string]struct{ mean, half, low, high float64 }{
		"wait_s.mean":               {10, 20, 0, 30},
		"deadlines.met_share":       {0.75, 0.5, 25, 100},
		"log.turnaround_error.p50":  {0.75, 0.5, 25, 125},
		"log.wait_rank_correlation": {-0.5, 0.75, -1, 0.25},
		"external.profit":           {-8, 2, -10, -6},
	} {
		e := reports.Estimate{N: 2, Mean: &test.mean, Low: new(test.mean - test.half), High: new(test.mean + test.half)}
		s := newScale(result.Describe(key), []reports.Variant{{Metrics: map[string]reports.Estimate{key: e}}})
		low, high := s.ends(e)
		if low != test.low || high != test.high || s.axis.Min >= min(low, 0) || s.axis.Max <= max(high, 0) {
			t.Errorf("%s runs from %v to %v, on an axis from %v to %v", key, low, high, s.axis.Min, s.axis.Max)
		}
	}
}
