package experiment

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/lazy"
)

// A target bounds one metric.
type target struct {
	text, metric, relation string
	bound                  float64
}

var targetForm = lazy.Regexp(`^\s*(.*?[^\s<>=])\s*(<=|>=|<|>)\s*([^<>=]*?)\s*$`)

// parseTarget reads METRIC<=BOUND, or another relation. The bound is a number, a percentage or, for seconds, a time
// such as 5m.
func parseTarget(text string) (target, error) {
	place := fault.Place{File: "--target"}
	parts := targetForm().FindStringSubmatch(text)
	if parts == nil {
		return target{}, fault.At(place,
			"%s is not a target; write a metric, one of <= < >= > and a bound, in quotes, as in 'wait_s.p95<=300'",
			fault.Quote(text))
	}
	t := target{text: parts[1] + parts[2] + parts[3], metric: parts[1], relation: parts[2]}
	number, percent := strings.CutSuffix(parts[3], "%")
	bound, err := strconv.ParseFloat(number, 64)
	if inSeconds := strings.Contains(t.metric+".", "_s."); inSeconds && (err != nil || percent) {
		var time cluster.Time
		err = time.UnmarshalText([]byte(parts[3]))
		bound = time.Seconds()
	} else if percent {
		bound /= 100
	}
	t.bound = bound
	if err != nil || math.IsNaN(bound) || math.IsInf(bound, 0) {
		return t, fault.At(place,
			"%s is no bound for %s; give a number, a time such as 5m for seconds, or a percentage for a share",
			fault.Quote(parts[3]), t.metric)
	}
	return t, nil
}

// metBy is false for NaN: a figure of nothing meets no target.
func (t target) metBy(value float64) bool {
	return t.relation[0] == '<' && value < t.bound || t.relation[0] == '>' && value > t.bound ||
		len(t.relation) == 2 && value == t.bound
}

// excess returns by what share of the bound a value misses it.
func (t target) excess(value float64) float64 {
	if math.IsNaN(value) {
		return math.Inf(1)
	}
	return math.Abs(value-t.bound) / cmp.Or(math.Abs(t.bound), 1)
}
