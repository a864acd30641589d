package input

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/lazy"
)

// A notation is how one table writes numbers and dates. What neither the options nor its first rows settle is empty.
type notation struct {
	Options
	lastLayout string
}

var (
	pointNumber = lazy.Regexp(`^[-+]?(\d*|[1-9]\d{0,2}([, '’\x{a0}\x{202f}]\d{3})+)(\.\d+)?([eE][-+]?\d+)?$`)
	commaNumber = lazy.Regexp(`^[-+]?(\d*|[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+)(,\d+)?([eE][-+]?\d+)?$`)
	yearLast    = lazy.Regexp(`^(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)\b`)
	weekday     = lazy.Regexp(`^(?i)(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +`)

	groupMarks = strings.NewReplacer(" ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "")
)

func notationOf(sample [][]string, options Options) notation {
	shown := map[string]bool{}
	for _, row := range sample {
		for _, cell := range row {
			if strings.ContainsAny(cell, ".,") {
				shown[decimalMark(cell)] = true
			}
			if strings.ContainsAny(cell, "/-") {
				shown[dateOrder(cell)] = true
			}
		}
	}
	sole := func(a, b string) string {
		switch {
		case shown[a] == shown[b]:
			return ""
		case shown[a]:
			return a
		}
		return b
	}
	options.Decimal = cmp.Or(options.Decimal, sole("point", "comma"))
	options.DateOrder = cmp.Or(options.DateOrder, sole("dmy", "mdy"))
	return notation{Options: options}
}

// decimalMark returns the only decimal mark with which text is a number, if there is one.
func decimalMark(text string) string {
	switch point, comma := pointNumber().MatchString(text), commaNumber().MatchString(text); {
	case point == comma:
		return ""
	case point:
		return "point"
	}
	return "comma"
}

// dateOrder returns the only order in which text, with its year last, is a date, if there is one.
func dateOrder(text string) string {
	parts := yearLast().FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	first, _ := strconv.Atoi(parts[1]) // both matched as digits
	second, _ := strconv.Atoi(parts[2])
	switch {
	case first > 12:
		return "dmy"
	case second > 12:
		return "mdy"
	}
	return ""
}

// IsNumber reports whether text is a number in any notation.
func IsNumber(text string) bool {
	return strings.ContainsAny(text, "0123456789") &&
		(pointNumber().MatchString(text) || commaNumber().MatchString(text))
}

// Finite reads a number as programs write it.
func Finite(text string) (float64, bool) {
	const mostDigits = 18
	whole, digits := int64(0), 0
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		whole = 10*whole + int64(text[digits]-'0')
	}
	if digits == len(text) && digits <= mostDigits { // as most are
		return float64(whole), digits > 0
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

// Number returns a cell as a finite number, and whether it is one. A number that can be read in two ways ends the
// table with an error.
func (t *Table) Number(column int) (float64, bool) {
	text := t.Cell(column)
	undecided := t.semicolons && t.notation.Decimal == ""
	if undecided && strings.Contains(text, ".") && IsNumber(text) && decimalMark(text) == "" {
		t.err = fault.At(t.Place(),
			"the point in %s may mark decimals or thousands; set workload.decimal to point or comma", fault.Quote(text))
	}
	if t.notation.Decimal != "comma" || !strings.Contains(text, ".") {
		if value, ok := Finite(text); ok {
			return value, true
		}
	}
	if !IsNumber(text) {
		return 0, false
	}
	switch mark := cmp.Or(decimalMark(text), t.notation.Decimal); {
	case mark == "comma":
		text = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
	case mark == "point":
		text = strings.ReplaceAll(text, ",", "")
	case strings.Contains(text, ","):
		t.err = fault.At(t.Place(),
			"the comma in %s may mark decimals or thousands; set workload.decimal to comma or point", fault.Quote(text))
	}
	return Finite(groupMarks.Replace(text))
}

// Text returns a cell, but a number that has a decimal comma as programs write it.
func (t *Table) Text(column int) string {
	text := t.Cell(column)
	if t.notation.Decimal == "comma" && strings.Contains(text, ",") && commaNumber().MatchString(text) {
		return groupMarks.Replace(strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1))
	}
	return text
}

// dateLayouts holds the notations of an instant, by the order of day and month that they need.
var dateLayouts = map[string][]string{
	"": append(withClocks("2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2 Jan 2006", "2-Jan-2006",
		"2-Jan-06", "Jan 2, 2006", "Jan 2 2006", "2 January 2006", "January 2, 2006"),
		// As C's ctime and the date command write them.
		"Jan 2 15:04:05 2006", "Jan 2 15:04 2006", "Jan 2 15:04:05 Z0700 2006", "Jan 2 15:04:05 MST 2006",
		"Jan 2 3:04:05 PM MST 2006"),
	"dmy": withClocks("2/1/2006", "2-1-2006", "2/1/06"),
	"mdy": withClocks("1/2/2006", "1-2-2006", "1/2/06"),
}

func withClocks(dates ...string) (layouts []string) {
	for _, date := range dates {
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM",
			", 15:04:05", ", 3:04:05 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
				layouts = append(layouts, date+clock+zone)
			}
		}
		layouts = append(layouts, date)
	}
	return layouts
}

// Date returns a cell that holds a date, with or without a time of day, and whether it is one.
// Without an offset it counts as UTC, as zones' names are ambiguous. A date that can be read in two ways ends the
// table with an error.
func (t *Table) Date(column int) (time.Time, bool) {
	text := t.Cell(column)
	if len(text) < len("1/2/06") || !strings.ContainsAny(text, "0123456789") {
		return time.Time{}, false
	}
	if text[0] > '9' {
		text = text[len(weekday().FindString(text)):]
	}
	if instant, err := time.ParseInLocation(t.notation.lastLayout, text, time.UTC); err == nil {
		return instant, true
	}
	order := ""
	if yearLast().MatchString(text) {
		t.notation.DateOrder = cmp.Or(t.notation.DateOrder, dateOrder(text))
		if t.notation.DateOrder == "" {
			t.err = fault.At(t.Place(), "%s may have the day or the month first; set workload.date_order to dmy or mdy",
				fault.Quote(text))
			return time.Time{}, false
		}
		order = t.notation.DateOrder
	}
	for _, layout := range dateLayouts[order] {
		if instant, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			t.notation.lastLayout = layout
			return instant, true
		}
	}
	return time.Time{}, false
}
