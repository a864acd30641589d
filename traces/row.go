package traces

import (
	"math"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/input"
)

func (r *Reading) readRows(row *row, visit func(*row) (skipped string)) error {
	for row.Next() && r.Err() == nil {
		r.Rows++
		row.bad = false
		if skipped := visit(row); skipped != "" && row.Err() == nil {
			r.Skip(row.Place(), skipped)
		}
	}
	return row.Err()
}

// A row gives the cells of a table's row by field, which is an index into columns.
type row struct {
	*input.Table
	columns []int // -1 where the table lacks the field
	bad     bool  // a number was asked of a cell that holds none in range
}

func (w *row) has(field int) bool    { return w.columns[field] >= 0 }
func (w *row) text(field int) string { return w.Cell(w.columns[field]) }

func (w *row) blank(field int) bool { return isBlank(w.text(field)) }

// isBlank reports whether a cell is empty, or holds what programs write for that.
func isBlank(cell string) bool {
	if cell == "" || len(cell) > len("unknown") || cell[0] >= '0' && cell[0] <= '9' {
		return cell == ""
	}
	switch strings.ToLower(cell) {
	case "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", `\n`, "none", "unknown":
		return true
	}
	return false
}

func (w *row) within(field int, least, most float64) float64 {
	value, ok := w.Number(w.columns[field])
	if !ok || value < least || value > most {
		w.bad = true
		return 0
	}
	return value
}

// amount returns a number from 0 to most, and 0 for a blank.
func (w *row) amount(field int, most float64) float64 {
	if w.blank(field) {
		return 0
	}
	return w.within(field, 0, most)
}

// whole returns a whole number from 0 to most.
func (w *row) whole(field int, most int64) int64 {
	value := w.within(field, 0, float64(most))
	w.bad = w.bad || value != math.Trunc(value)
	return int64(value)
}

// seconds returns a time that is given in seconds, and 0 for a blank.
func (w *row) seconds(field int) cluster.Time {
	if w.blank(field) {
		return 0
	}
	time, _ := cluster.FromSeconds(w.within(field, -cluster.MaxTime.Seconds(), cluster.MaxTime.Seconds()))
	return time
}

// scaled returns a number of units, each of so many seconds, as a time. Below 0 it is absent.
func (w *row) scaled(number, unit float64) cluster.Time {
	time, ok := cluster.FromSeconds(number * unit)
	w.bad = w.bad || !ok
	if number < 0 {
		return absent
	}
	return time
}

// instant returns a date, or else a span from any origin.
func (w *row) instant(field int, unit float64) cluster.Time {
	if text := w.text(field); strings.ContainsAny(text, "-/ ") || strings.Count(text, ".") > 1 {
		if instant, ok := w.Date(w.columns[field]); ok {
			date := cluster.Time(instant.UnixMilli())
			w.bad = w.bad || date > cluster.MaxTime
			return max(date, absent)
		}
	}
	return w.span(field, unit)
}

// span returns a number of units, a time on a clock, or one such as 1h30m, 2 hours or PT1H30M.
func (w *row) span(field int, unit float64) cluster.Time {
	if w.blank(field) {
		return absent
	}
	text := w.text(field)
	if strings.Contains(text, ":") {
		seconds, ok := clockSeconds(text)
		if !ok {
			w.bad = true
			return absent
		}
		return w.scaled(seconds, 1)
	}
	if number, ok := w.Number(w.columns[field]); ok {
		return w.scaled(number, unit)
	}
	if rest, iso := strings.CutPrefix(text, "P"); iso { // as in P1DT2H3M4.5S; before the T, M would be months
		days, clock, _ := strings.Cut(rest, "T")
		text = strings.Replace(days, "M", "?", 1) + clock
	}
	time := absent
	w.bad = w.bad || time.UnmarshalText([]byte(withShortUnits(text))) != nil
	return time
}

// memory returns MiB, and 0 for a blank.
func (w *row) memory(field int, unit float64) float64 {
	if text := w.text(field); !w.blank(field) && !input.IsNumber(text) {
		mib, ok := memoryIn(text, unit)
		w.bad = w.bad || !ok
		return mib
	}
	return w.amount(field, cluster.MaxAmount/unit) * unit
}
