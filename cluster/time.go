package cluster

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/lazy"
)

// Time is a span, or an instant counted from the start of the run, in milliseconds.
type Time int64

// Units of time.
const (
	Millisecond Time = 1
	Second           = 1000 * Millisecond
	Minute           = 60 * Second
	Hour             = 60 * Minute
	Day              = 24 * Hour
)

const (
	// MaxTime is the largest time that input may state.
	MaxTime = 200 * 365 * Day
	// Never lies after every instant of a run. Adding a span to it does not overflow.
	Never Time = 1 << 61
)

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Up rounds t, which must not be negative, up to a multiple of step.
func (t Time) Up(step Time) Time { return (t + step - 1) / step * step }

// Down rounds t, which must not be negative, down to a multiple of step.
func (t Time) Down(step Time) Time { return t / step * step }

// String writes t as a scenario would, in the largest of hours, minutes and seconds that keeps it exact.
func (t Time) String() string {
	switch {
	case t >= Never:
		return "never"
	case t != 0 && t%Hour == 0:
		return fmt.Sprintf("%dh", t/Hour)
	case t != 0 && t%Minute == 0:
		return fmt.Sprintf("%dm", t/Minute)
	}
	return strconv.FormatFloat(t.Seconds(), 'f', -1, 64) + "s"
}

// MarshalText writes t as String does.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

var (
	timeUnits = map[string]Time{"ms": Millisecond, "s": Second, "m": Minute, "min": Minute, "h": Hour, "d": Day,
		"w": 7 * Day}
	timePart = lazy.Regexp(`^\s*(\d+\.?\d*|\.\d+)\s*(ms|min|[smhdw])`)
)

// UnmarshalText reads a number of seconds, or parts with units such as 1h30m. It rounds to the millisecond.
func (t *Time) UnmarshalText(text []byte) error {
	rest := strings.ToLower(strings.TrimSpace(string(text)))
	ms, err := strconv.ParseFloat(rest, 64)
	ms *= float64(Second)
	if err != nil {
		ms = 0
		for first := true; first || rest != ""; first = false {
			part := timePart().FindStringSubmatch(rest)
			if part == nil {
				return fmt.Errorf("%s is not a time; write seconds, or use ms, s, m, h, d or w, as in 90s or 1h30m",
					fault.Quote(string(text)))
			}
			number, _ := strconv.ParseFloat(part[1], 64) // too many digits give +Inf, which is refused below
			ms += number * float64(timeUnits[part[2]])
			rest = rest[len(part[0]):]
		}
	}
	if !(ms >= 0 && ms <= float64(MaxTime)) {
		return fmt.Errorf("time %s is out of range; give one from 0 to 200 years (bare numbers are seconds)",
			fault.Quote(string(text)))
	}
	*t = Time(math.Round(ms))
	return nil
}

// RoundTime rounds milliseconds to a time that input could state.
func RoundTime(ms float64) Time {
	return Time(math.Round(min(ms, float64(MaxTime))))
}

// FromSeconds returns a number of seconds as a time, and whether that is at most [MaxTime] from 0.
func FromSeconds(seconds float64) (Time, bool) {
	ms := math.Round(seconds * float64(Second))
	if !(math.Abs(ms) <= float64(MaxTime)) {
		return 0, false
	}
	return Time(ms), true
}
