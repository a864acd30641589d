package jobstats

import "math"

// Moments sum up numbers that are not negative.
type Moments struct {
	Count                         int
	sum, squares, least, greatest float64
}

// Add takes in some numbers.
func (m *Moments) Add(values ...float64) {
	if m.Count == 0 && len(values) > 0 {
		m.least = values[0]
	}
	m.Count += len(values)
	for _, v := range values {
		m.sum += v
		m.squares += float64(v * v) // the conversion forbids a fused multiply-add, which only some processors have
		if v < m.least {
			m.least = v
		} else if v > m.greatest {
			m.greatest = v
		}
	}
}

// Mean is NaN if there are no numbers.
func (m *Moments) Mean() float64 { return Ratio(m.sum, float64(m.Count)) }

// Max is NaN if there are no numbers.
func (m *Moments) Max() float64 {
	if m.Count == 0 {
		return math.NaN()
	}
	return m.greatest
}

// Jain returns Jain's index of fairness: 1 if all numbers are equal, and 1/Count if one has everything.
func (m *Moments) Jain() float64 { return Ratio(m.sum*m.sum, float64(m.Count)*m.squares) }

// Ratio is NaN, which stands for null, where there is nothing to divide by.
func Ratio[N int | float64](part, whole N) float64 {
	if whole == 0 {
		return math.NaN()
	}
	return float64(part) / float64(whole)
}
