package record

import (
	"iter"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/reports/internal/jobstats"
)

// booked is what a reservation has booked: its intervals, again after each period if it has one, until it is
// dropped.
type booked struct {
	intervals []reservation.PlanInterval
	period    cluster.Time
	dropped   cluster.Time
}

// planLoad yields the stretches of constant load that reservations add up to, from 0 until an instant.
func planLoad(all []*booked, until cluster.Time) iter.Seq2[span, *cluster.Resources] {
	return func(yield func(span, *cluster.Resources) bool) {
		// each reservation's next edge: its time, the reservation, and its number
		var edges minheap.Heap[cluster.Time, int]
		for i, b := range all {
			edges.Push(b.edge(0), int64(i), 0)
		}
		var load cluster.Resources
		since := cluster.Time(0)
		for len(edges) > 0 && edges[0].Key < until {
			at, index := edges[0].Key, edges[0].Tie
			if at > since && !yield(span{since, at}, &load) {
				return
			}
			b, number := all[index], edges.Pop()
			since = at
			load.Add(&b.intervals[number/2%len(b.intervals)].Amount, 1-2*(number%2))
			edges.Push(b.edge(number+1), index, number+1)
		}
		yield(span{since, until}, &load)
	}
}

// edge returns the time of a start, which have the even numbers, or of an end; or Never.
func (b *booked) edge(number int) cluster.Time {
	occurrence, interval := number/2/len(b.intervals), &b.intervals[number/2%len(b.intervals)]
	switch shift := cluster.Time(occurrence) * b.period; {
	case number%2 == 1:
		return min(interval.End+shift, b.dropped)
	case occurrence > 0 && b.period == 0, interval.Start+shift >= b.dropped:
		return cluster.Never
	default:
		return interval.Start + shift
	}
}

// planSums describe the load of a plan.
type planSums struct {
	peak           cluster.Resources
	length         float64
	sumMS, squares [cluster.MaxTypes]float64
	pastMS         [cluster.MaxTypes]float64 // the part of sumMS that lies within the run
}

// sumPlan looks at the time that the requests' windows cover, which is the same under every planner. Periodic
// reservations extend it to the end of the run.
func sumPlan(all []*booked, windows span, end cluster.Time) (sums planSums) {
	for _, b := range all {
		if b.period > 0 {
			windows.to = max(windows.to, end)
		}
	}
	sums.length = float64(windows.overlap(0, windows.to))
	for stretch, load := range planLoad(all, windows.to) {
		sums.peak = sums.peak.Max(*load)
		length, past := float64(stretch.to-stretch.from), float64(stretch.overlap(0, end))
		for t, amount := range load {
			// conversions forbid fused multiply-adds, which only some processors have
			area := float64(float64(amount) * length)
			sums.sumMS[t] += area
			sums.squares[t] += float64(float64(amount) * area)
			sums.pastMS[t] += float64(float64(amount) * past)
		}
	}
	return sums
}

func (s *planSums) variance(t int) float64 {
	mean := jobstats.Ratio(s.sumMS[t], s.length)
	return max(0, jobstats.Ratio(s.squares[t], s.length)-float64(mean*mean))
}
