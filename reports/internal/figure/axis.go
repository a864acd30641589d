package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis maps values to lengths, in proportion. For another scale, transform the values and give the ticks.
type Axis struct {
	Min, Max float64 // Max is above Min, or below it for an axis that runs downward
	Label    string
	Grid     bool
	// Ticks returns at most that many ticks, in order. It is asked for fewer until their labels fit. Nil gives round
	// numbers.
	Ticks func(most int) []Tick
	// Rows are names at 0, 1, ... on a vertical axis, in place of ticks. The figure makes space for all of them.
	Rows []string
}

// A Tick is a labelled value.
type Tick struct {
	Value float64
	Label string
}

// RowAxis returns a vertical axis with the first name at the top.
func RowAxis(names []string) Axis {
	return Axis{Min: float64(max(1, len(names))) - 0.4, Max: -0.6, Rows: names, Ticks: NoTicks}
}

// NoTicks leaves an axis bare.
func NoTicks(int) []Tick { return nil }

// Multiples returns at most that many ticks from low to high, at the multiples of the first step that gives so few.
// After the given steps come those of 1, 2 and 5 times a power of ten that are larger.
func Multiples(low, high float64, most int, steps ...float64) []Tick {
	if !(high > low) || math.IsInf(high-low, 0) {
		return nil
	}
	least := slices.Max(append([]float64{0}, steps...))
	for power := math.Pow(10, math.Floor(math.Log10((high-low)/float64(most)))); power <= 10*(high-low); power *= 10 {
		for _, factor := range []float64{1, 2, 5} {
			if factor*power > least {
				steps = append(slices.Clip(steps), factor*power)
			}
		}
	}
	const slack = 1e-9
	for _, step := range steps {
		first, last := math.Ceil(low/step-slack), math.Floor(high/step+slack)
		if last-first >= float64(most) {
			continue
		}
		ticks := make([]Tick, int(last-first+1))
		for i := range ticks {
			// Rounding makes 3 × 0.1 come out as 0.3.
			value, _ := strconv.ParseFloat(strconv.FormatFloat((first+float64(i))*step+0, 'g', 12, 64), 64)
			ticks[i] = Tick{value, humanize.Commaf(value)}
		}
		return ticks
	}
	return nil
}

func (a Axis) ticks(most int) []Tick {
	if a.Ticks == nil {
		return Multiples(a.Min, a.Max, most)
	}
	return a.Ticks(most)
}

// share returns how far along the axis a value lies, from 0 to 1.
func (a Axis) share(value float64) float64 { return (value - a.Min) / (a.Max - a.Min) }

func (a Axis) ticksAcross(length vg.Length) (ticks []Tick) {
	const mostTicks, space = 12, 7
	crowded := func() bool {
		for i := 1; i < len(ticks); i++ {
			apart := length * vg.Length(a.share(ticks[i].Value)-a.share(ticks[i-1].Value))
			if apart < (widthOf(ticks[i].Label)+widthOf(ticks[i-1].Label))/2+space {
				return true
			}
		}
		return false
	}
	for most := min(mostTicks, 4+int(length/50)); most > 0; most-- {
		ticks = a.ticks(most)
		if !crowded() {
			break
		}
	}
	return ticks
}

func (a Axis) ticksUp(length vg.Length) []Tick {
	if a.Rows == nil {
		return a.ticks(min(8, 2+int(length/24)))
	}
	ticks := make([]Tick, len(a.Rows))
	for i, name := range a.Rows {
		ticks[i] = Tick{float64(i), name}
	}
	return ticks
}

// depth is the space that a horizontal axis takes below its panel.
func (a Axis) depth(length vg.Length, labelled bool) vg.Length {
	switch {
	case !labelled:
		return 0
	case a.Label == "":
		return tickLength + lineHeight
	}
	return tickLength + lineHeight + gap + heightOf(a.labelAcross(length))
}

func (a Axis) labelAcross(length vg.Length) []string { return wrap(a.Label, length+2*overhang) }

func (a Axis) labelUp(length vg.Length) []string { return wrap(a.Label, length+rowGap) }

// leastLength is what a vertical axis needs for the names of its rows, and for the longest word of its label.
func (a Axis) leastLength(labelSpace vg.Length) (least vg.Length) {
	const longestWord = 60
	for _, word := range strings.Fields(a.Label) {
		least = max(least, min(widthOf(word), longestWord)-rowGap+1)
	}
	var rowHeight vg.Length
	for _, name := range a.Rows {
		rowHeight = max(rowHeight, heightOf(wrap(name, labelSpace))-1)
	}
	return max(least, vg.Length(math.Abs(a.Max-a.Min))*rowHeight)
}

// breadth is the space that a vertical axis takes beside its panel.
func (a Axis) breadth(length, labelSpace vg.Length, labelled bool) (space vg.Length) {
	if !labelled {
		return 0
	}
	for _, tick := range a.ticksUp(length) {
		for _, line := range wrap(tick.Label, labelSpace) {
			space = max(space, widthOf(line))
		}
	}
	if a.Label != "" {
		space += heightOf(a.labelUp(length)) + gap
	}
	return space + tickLength + gap
}

// A frame is the area of a panel, with its axes.
type frame struct {
	draw.Canvas
	x, y Axis
}

// at returns where a pair of values lies. What is beyond an axis lies at its end.
func (f frame) at(x, y float64) vg.Point {
	return vg.Point{X: f.X(max(0, min(1, f.x.share(x)))), Y: f.Y(max(0, min(1, f.y.share(y))))}
}

func (f frame) drawGrid(across, up []Tick) {
	for i := 0; f.x.Grid && i < len(across); i++ {
		x := f.at(across[i].Value, 0).X
		f.StrokeLine2(gridStyle, x, f.Min.Y, x, f.Max.Y)
	}
	for i := 0; f.y.Grid && i < len(up); i++ {
		y := f.at(0, up[i].Value).Y
		f.StrokeLine2(gridStyle, f.Min.X, y, f.Max.X, y)
	}
}

func (f frame) drawX(ticks []Tick, labelled bool) {
	f.StrokeLine2(axisStyle, f.Min.X, f.Min.Y, f.Max.X, f.Min.Y)
	y, centred := f.Min.Y-tickLength, style(Ink, draw.XCenter, draw.YTop)
	for _, tick := range ticks {
		x := f.at(tick.Value, 0).X
		f.StrokeLine2(axisStyle, x, f.Min.Y, x, y)
		if labelled {
			write(f.Canvas, vg.Point{X: min(x, f.Max.X+overhang+gap-widthOf(tick.Label)/2), Y: y - 1}, tick.Label,
				centred)
		}
	}
	if labelled {
		writeLines(f.Canvas, vg.Point{X: f.Center().X, Y: y - lineHeight - gap}, f.x.labelAcross(f.Size().X), centred)
	}
}

func (f frame) drawY(ticks []Tick, breadth, labelSpace vg.Length, labelled bool) {
	f.StrokeLine2(axisStyle, f.Min.X, f.Min.Y, f.Min.X, f.Max.Y)
	x := f.Min.X - tickLength
	for _, tick := range ticks {
		y := f.at(0, tick.Value).Y
		f.StrokeLine2(axisStyle, x, y, f.Min.X, y)
		if labelled {
			lines := wrap(tick.Label, labelSpace)
			writeLines(f.Canvas, vg.Point{X: x - 2, Y: y + 1 + (heightOf(lines)-lineHeight)/2}, lines,
				style(Ink, draw.XRight, draw.YCenter))
		}
	}
	if labelled {
		upright := style(Ink, draw.XCenter, draw.YTop)
		upright.Rotation = math.Pi / 2
		writeLines(f.Canvas, vg.Point{X: f.Min.X - breadth, Y: f.Center().Y}, f.y.labelUp(f.Size().Y), upright)
	}
}
