package traces

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/internal/lazy"
)

// clockSeconds reads Slurm's [D-]hh:mm:ss and mm:ss, and the "2 days 01:00:00" of pandas.
func clockSeconds(text string) (seconds float64, ok bool) {
	ok = true
	number := func(digits string) float64 {
		value, err := strconv.ParseUint(digits, 10, 64)
		ok = ok && err == nil
		return float64(value)
	}
	days, clock := "0", text
	if end := strings.LastIndexAny(text, "- "); end >= 0 {
		days, clock = text[:end], text[end+1:]
		for _, word := range [...]string{",", "s", " day"} {
			days = strings.TrimSuffix(days, word)
		}
	}
	hasDays := len(clock) < len(text)
	clock, fraction, hasFraction := strings.Cut(clock, ".")
	colons := strings.Count(clock, ":")
	if colons > 2 || colons < 2 && hasDays || len(clock)-strings.LastIndexByte(clock, ':') != len(":00") {
		return 0, false
	}
	for part := range strings.SplitSeq(clock, ":") {
		seconds = 60*seconds + number(part)
	}
	if hasFraction {
		seconds += number(fraction) / math.Pow10(len(fraction))
	}
	seconds += 86400 * number(days)
	return seconds, ok
}

var (
	unitWord   = lazy.Regexp(`[a-z]+[.,]?( and\b)?`)
	shortUnits = map[string]string{"millisecond": "ms", "msec": "ms", "second": "s", "sec": "s", "minute": "m", "min": "m",
		"hour": "h", "hr": "h", "day": "d", "week": "w"}
)

// withShortUnits returns a span such as "1 hour and 30 mins" as "1 h 30 m".
func withShortUnits(text string) string {
	return unitWord().ReplaceAllStringFunc(strings.ToLower(text), func(word string) string {
		singular := strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(word, " and"), ".,"), "s")
		return cmp.Or(shortUnits[singular], word)
	})
}

// memoryUnits holds the MiB in each unit. As in Slurm and YARN, all go by powers of 1024.
var memoryUnits = map[string]float64{"b": 1. / (1 << 20), "k": 1. / (1 << 10), "m": 1, "g": 1 << 10, "t": 1 << 20,
	"p": 1 << 30}

// memoryIn returns the MiB in an amount such as 62.5G, 4 GB or 4Gi. A bare number counts the given unit.
func memoryIn(text string, unit float64) (float64, bool) {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	if suffix := strings.ToLower(text[len(digits):]); suffix != "" {
		unit = memoryUnits[suffix[:1]]
		if !slices.Contains([]string{"", "b", "i", "ib"}, suffix[1:]) {
			unit = 0
		}
	}
	number, ok := input.Finite(strings.TrimSpace(digits))
	return number * unit, ok && unit > 0 && number >= 0 && number*unit <= cluster.MaxAmount
}
