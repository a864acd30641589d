// Package interval sums up a figure over seeds as a mean with its confidence interval.
package interval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/planstep/planstep/reports"
)

const confidence = 0.95

// A Series sums up one figure over seeds, without keeping the values (Welford's method). It ignores NaN.
type Series struct {
	n             int
	mean, squares float64 // the sum of squared distances from the mean
}

// Add takes the value of one more seed.
func (s *Series) Add(value float64) {
	if math.IsNaN(value) {
		return
	}
	s.n++
	step := value - s.mean
	s.mean += step / float64(s.n)
	s.squares += step * (value - s.mean)
}

// Mean is nil if no seed had a value.
func (s *Series) Mean() *float64 { return s.estimate(0).Mean }

// estimate gives Student's interval for the mean, unless the values differ by no more than the rounding of numbers of
// the given size.
func (s *Series) estimate(size float64) reports.Estimate {
	e := reports.Estimate{N: s.n}
	if s.n == 0 {
		return e
	}
	e.Mean = new(s.mean)
	if deviation := math.Sqrt(s.squares / float64(s.n-1)); s.n > 1 && deviation > 1e-12*math.Abs(size) {
		t := distuv.StudentsT{Sigma: 1, Nu: float64(s.n - 1)}.Quantile((1 + confidence) / 2)
		half := t * deviation / math.Sqrt(float64(s.n))
		e.Low, e.High = new(s.mean-half), new(s.mean+half)
	}
	return e
}

// A Contrast is one metric of one variant, and its differences from the baseline under the same seeds.
type Contrast struct {
	values, differences Series
	differentJobs       bool // see [reports.Estimate]
}

// Add takes both values of one more seed. differentJobs says that they cover different sets of jobs.
func (c *Contrast) Add(value, baseline float64, differentJobs bool) {
	c.differentJobs = c.differentJobs || differentJobs
	c.values.Add(value)
	c.differences.Add(value - baseline)
}

// Estimate returns the mean and, but for a baseline itself, the difference.
func (c *Contrast) Estimate(isBaseline bool) reports.Estimate {
	e := c.values.estimate(c.values.mean)
	if !isBaseline {
		e.Difference = new(c.differences.estimate(c.values.mean))
		e.Difference.DifferentJobs = c.differentJobs
	}
	return e
}
