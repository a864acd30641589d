// Package calc is Hadoop's arithmetic on resources, down to its rounding: DefaultResourceCalculator, which looks at
// memory alone, and DominantResourceCalculator, which looks at every type.
package calc

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

var none cluster.Resources

// A Calculator works type by type. To order whole vectors, put it [Calculator.On] a base.
type Calculator struct {
	Precision
	Dominant bool
	Types    int               // it looks at so many of the first: memory, or if dominant all
	Unit     cluster.Resources // the minimum allocation
}

// Fits reports whether a size is at most some room in each type.
func (c *Calculator) Fits(size, room *cluster.Resources) bool {
	for t := range c.Types {
		if size[t] > room[t] {
			return false
		}
	}
	return true
}

// Count returns how many times a size fits in some room. The types of which it has nothing play no part.
func (c *Calculator) Count(size, room *cluster.Resources) int {
	count := int64(math.MaxInt32)
	for t, amount := range size[:c.Types] {
		if amount > 0 {
			count = min(count, max(room[t], 0)/amount)
		}
	}
	return int(count)
}

// IsZero reports whether a is 0 in each type.
func (c *Calculator) IsZero(a cluster.Resources) bool { return c.Fits(&a, &none) && c.Fits(&none, &a) }

// Each returns what a function makes of each type of a. The types that do not count are 0.
func (c *Calculator) Each(a cluster.Resources, change func(amount int64) int64) (result cluster.Resources) {
	for t := range c.Types {
		result[t] = change(a[t])
	}
	return result
}

// FloorTimes multiplies and rounds down.
func (c *Calculator) FloorTimes(a cluster.Resources, x float64) cluster.Resources {
	return c.Each(a, func(amount int64) int64 { return c.Floor(Product(amount, x)) })
}

// TruncTimes multiplies and rounds towards zero.
func (c *Calculator) TruncTimes(a cluster.Resources, x float64) cluster.Resources {
	return c.Each(a, func(amount int64) int64 { return toAmount(c.snap(Product(amount, x))) })
}

// RoundTimes multiplies, and rounds to the nearest under the memory calculator and up under the dominant one.
func (c *Calculator) RoundTimes(a cluster.Resources, x float64) cluster.Resources {
	return c.Each(a, func(amount int64) int64 {
		if c.Dominant {
			return c.Ceil(c.Float(Product(amount, x)))
		}
		return c.Floor(Product(amount, x) + 0.5)
	})
}

// Part returns a fraction of a in whole units (Hadoop: ResourceCalculator.multiplyAndNormalizeUp).
func (c *Calculator) Part(a cluster.Resources, x float64) cluster.Resources {
	return c.Up(c.RoundTimes(a, x))
}

// Up rounds up to a multiple of the unit.
func (c *Calculator) Up(a cluster.Resources) cluster.Resources {
	for t, unit := range c.Unit[:c.Types] {
		if unit > 1 {
			a[t] = (a[t] + unit - 1) / unit * unit
		}
	}
	return a
}

// Down rounds towards zero, to a multiple of the unit.
func (c *Calculator) Down(a cluster.Resources) cluster.Resources {
	for t := range c.Types {
		a[t] = c.DownIn(t, a[t])
	}
	return a
}

// DownIn is Down for one type. Each turn calls it for each queue, so it spares the division where it can.
func (c *Calculator) DownIn(t int, amount int64) int64 {
	switch unit := c.Unit[t]; {
	case unit <= 1:
		return amount
	case amount > 0 && unit&(unit-1) == 0:
		return amount &^ (unit - 1)
	default:
		return amount - amount%unit
	}
}

// Ratio returns the largest quotient of any type.
func (c *Calculator) Ratio(a, b *cluster.Resources) (most float64) {
	for t := range c.Types {
		most = max(most, c.Over(float64(a[t]), float64(b[t])))
	}
	return most
}

// NonNegative raises what is negative to 0.
func NonNegative(a cluster.Resources) cluster.Resources { return a.Max(none) }

// OneIf turns a condition into a count.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
