package record

import "github.com/planstep/planstep/sim"

// estimateCounts count the jobs for whose estimate a policy asked.
type estimateCounts struct {
	asked       int
	substituted int // the engine gave the true duration in its place
	exact       int // it was the true duration, for whatever reason
	predictions predictionCounts
}

func (c *estimateCounts) addJob(j *sim.JobRecord) {
	asked, exact := false, !sim.IsCut(j.Reason)
	for i := range j.Stages {
		s := &j.Stages[i]
		c.predictions.addStage(s)
		if s.Estimate > 0 {
			asked = true
			exact = exact && s.Estimate == s.Longest
		}
	}
	if asked {
		c.asked++
	}
	if j.ToldTrueDuration {
		c.substituted++
	}
	if j.ToldTrueDuration || asked && exact {
		c.exact++
	}
}

func (c *estimateCounts) add(other estimateCounts) {
	c.asked += other.asked
	c.substituted += other.substituted
	c.exact += other.exact
	c.predictions.add(other.predictions)
}

// toldTrueDuration returns how many jobs' true durations the policies knew. Users hit theirs now and then; but where
// most of many estimates are exact, they were made from the durations, as a reader does for a log that has none.
func (c *estimateCounts) toldTrueDuration() int {
	const many = 20
	if c.asked >= many && 2*c.exact > c.asked {
		return c.exact
	}
	return c.substituted
}
