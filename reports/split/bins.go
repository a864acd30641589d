package split

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/lazy"
)

// mostChosen bounds the groups that numbers make where no bins are stated.
const mostChosen = 9

var binsFlag = fault.Place{File: "--bins"}

// bins are ranges of numbers. Each includes its upper edge, and the first and the last are open.
type bins struct {
	edges []float64
	of    string // the column or formula
}

var sumOfTimes = lazy.Regexp(`^\s*\w+_ms(\s*[-+]\s*\w+_ms)*\s*$`)

// isTime reports whether a column or a formula is sure to give milliseconds.
func isTime(of string) bool { return sumOfTimes().MatchString(of) }

// formatIn writes a value of a column.
func formatIn(column string, value float64) string {
	if isTime(column) {
		return cluster.Time(value).String()
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (b *bins) indexOf(value float64) int { return sort.SearchFloat64s(b.edges, value) }

func (b *bins) name(index int) string {
	switch index {
	case 0:
		return "up to " + formatIn(b.of, b.edges[0])
	case len(b.edges):
		return "over " + formatIn(b.of, b.edges[index-1])
	}
	return "(" + formatIn(b.of, b.edges[index-1]) + ", " + formatIn(b.of, b.edges[index]) + "]"
}

// parseBins reads edges in the column's unit or, for a time, with a unit of their own.
func parseBins(texts []string, of string) (*bins, error) {
	b := &bins{of: of}
	for _, text := range texts {
		edge, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil && isTime(of) {
			var time cluster.Time
			err = time.UnmarshalText([]byte(text))
			edge = float64(time)
		}
		if err != nil || math.IsNaN(edge) || len(b.edges) > 0 && edge <= b.edges[len(b.edges)-1] {
			return nil, fault.At(binsFlag, "%s is not the next edge; give rising numbers, as in 1,8,64, or for a "+
				"column of times 1m,1h", fault.Quote(text))
		}
		b.edges = append(b.edges, edge)
	}
	return b, nil
}

// An extent is what the choice of bins needs to know of any number of values: the least few that differ, and last the
// greatest.
type extent []float64

func (e *extent) add(value float64) {
	i, known := slices.BinarySearch(*e, value)
	if known || math.IsInf(value, 0) {
		return
	}
	*e = slices.Insert(*e, i, value)
	if len(*e) > mostChosen+1 {
		*e = slices.Delete(*e, mostChosen, mostChosen+1)
	}
}

// chooseBins returns round edges that suit some values, or nil if those are few enough to be groups themselves.
func chooseBins(values extent, of string) *bins {
	if len(values) <= mostChosen {
		return nil
	}
	low, high := values[0], values[len(values)-1]
	inside := func(edges []float64) []float64 {
		return slices.DeleteFunc(edges, func(edge float64) bool { return edge < low || edge >= high })
	}
	const minute, hour = float64(cluster.Minute), float64(cluster.Hour)
	times := inside([]float64{minute / 6, minute, 10 * minute, hour, 6 * hour, 24 * hour})
	if isTime(of) && len(times) > 1 {
		return &bins{times, of}
	}
	least := cmp.Or(low, values[1]) // above 0
	if low >= 0 && high > 16*least {
		if edges := inside(powers(least, high)); len(edges) > 0 {
			return &bins{edges, of}
		}
	}
	if edges := inside(multiples(low, high)); len(edges) > 0 {
		return &bins{edges, of}
	}
	return &bins{[]float64{low}, of} // the values differ only in their last digits
}

// powers spans a range with the powers of the least base that makes few enough bins.
func powers(least, high float64) (edges []float64) {
	base := 2.0
	for _, next := range []float64{4, 10, 100, 1e4, 1e8, 1e100} {
		if math.Log(high/least)/math.Log(base) > mostChosen-1 {
			base = next
		}
	}
	for exponent := math.Floor(math.Log(least) / math.Log(base)); math.Pow(base, exponent) < high; exponent++ {
		edges = append(edges, math.Pow(base, exponent))
	}
	return edges
}

// multiples spans a range with the multiples of 1, 2 or 5 times a power of ten.
func multiples(low, high float64) (edges []float64) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/mostChosen)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > mostChosen-1 {
			step *= factor
		}
	}
	for n := range mostChosen + 1 {
		edge, _ := strconv.ParseFloat(strconv.FormatFloat((math.Floor(low/step)+float64(n))*step, 'g', 15, 64), 64)
		edges = append(edges, edge)
	}
	return slices.Compact(edges)
}
