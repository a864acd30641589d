package experiment

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/lazy"
	"github.com/planstep/planstep/scenario"
)

// rangeSteps is how finely a range is searched.
const rangeSteps = 32

var (
	rangeForm    = lazy.Regexp(`^\s*([-+]?[\d.]*\d[\w%]*)\s*\.\.\s*([-+]?[\d.]*\d[\w%]*)\s*$`)
	quantityForm = lazy.Regexp(`^([-+]?[\d.]+(?:e\d+)?)([a-zA-Z%]*)$`)
)

// A span is the two ends of a range, in one unit.
type span struct {
	low, high float64
	unit      string
}

// parseRange reads KEY=LOW..HIGH as a list of values, and anything else as [parseList] does. A range of whole numbers
// has only those if it is long, or if takes is false for a setting between two.
func parseRange(text string, takes func(scenario.Setting) bool) ([]scenario.Setting, error) {
	key, list, _ := strings.Cut(text, "=")
	ends := rangeForm().FindStringSubmatch(list)
	if ends == nil {
		return parseList(text)
	}
	s, ok := parseSpan(ends[1], ends[2])
	if !ok {
		return nil, fault.At(varyFlag, "%s is not a range; give the lower end first, and both in one unit or as times, "+
			"as in 0.1..0.9, 2Gi..16Gi or 10s..5m", fault.Quote(list))
	}
	between, err := scenario.ParseSetting(varyFlag.File, key+"="+s.format(s.low+0.5))
	if err != nil {
		return nil, err
	}
	whole := s.low == math.Trunc(s.low) && s.high == math.Trunc(s.high) &&
		(s.high-s.low >= rangeSteps/2 || !takes(between))
	return parseList(key + "=" + strings.Join(s.values(whole), ","))
}

func parseSpan(low, high string) (s span, ok bool) {
	var units [2]string
	s.low, units[0], ok = parseQuantity(low)
	if ok {
		s.high, units[1], ok = parseQuantity(high)
	}
	s.unit = units[1]
	if !ok || units[0] != units[1] && s.low != 0 {
		var from, to cluster.Time
		ok = from.UnmarshalText([]byte(low)) == nil && to.UnmarshalText([]byte(high)) == nil
		s = span{from.Seconds(), to.Seconds(), "s"}
	}
	return s, ok && s.low < s.high
}

func parseQuantity(text string) (number float64, unit string, ok bool) {
	parts := quantityForm().FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return number, parts[2], err == nil
}

func (s span) format(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) + s.unit }

// values steps by equal factors through a range that spans orders of magnitude, and else by equal amounts.
func (s span) values(whole bool) (values []string) {
	for step := range rangeSteps + 1 {
		share := float64(step) / rangeSteps
		value, gap := s.low+share*(s.high-s.low), (s.high-s.low)/rangeSteps
		if s.low > 0 && s.high >= 20*s.low {
			value = s.low * math.Pow(s.high/s.low, share)
			gap = value * (math.Pow(s.high/s.low, 1.0/rangeSteps) - 1)
		}
		decimals := -math.Floor(math.Log10(gap)) // round to the first digit of the gap
		if whole {
			decimals = min(decimals, 0)
		}
		scale := math.Pow(10, decimals)
		value, _ = strconv.ParseFloat(strconv.FormatFloat(math.Round(value*scale)/scale, 'g', 14, 64), 64)
		switch {
		case step == 0 || value < s.low:
			value = s.low
		case step == rangeSteps || value > s.high:
			value = s.high
		}
		values = append(values, s.format(value))
	}
	return slices.Compact(values)
}

// ordered reports whether an axis has only quantities, which are then taken to come in order.
func (a *axis) ordered() bool {
	return a.key != "" && !slices.ContainsFunc(a.choices, func(c choice) bool {
		_, _, isQuantity := parseQuantity(c.settings[0].Value.Text)
		return !isQuantity
	})
}
