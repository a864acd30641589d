package heartbeat

// A Counter is a number that heartbeats raise even when they grant nothing, such as a request's missed offers.
type Counter struct {
	value, before int64
	step          int // in which it was last changed
}

// Value returns the count.
func (c *Counter) Value() int64 { return c.value }

// Counters remember what a step did to each counter. Steps after a quiet one repeat it, so they can be skipped by
// repeating its gains.
type Counters struct {
	step    int
	changed []*Counter
}

// Begin starts a step.
func (cs *Counters) Begin() {
	clear(cs.changed)
	cs.changed = cs.changed[:0]
	cs.step++
}

// Set changes a counter.
func (cs *Counters) Set(c *Counter, value int64) {
	if c.step != cs.step {
		c.step, c.before = cs.step, c.value
		cs.changed = append(cs.changed, c)
	}
	c.value = value
}

// Add raises a counter.
func (cs *Counters) Add(c *Counter, n int64) { cs.Set(c, c.value+n) }

// Gain returns how much a counter has risen in the latest step.
func (cs *Counters) Gain(c *Counter) int64 {
	if c.step != cs.step {
		return 0
	}
	return c.value - c.before
}

// Skip repeats the gains of the latest step.
func (cs *Counters) Skip(steps int) {
	for _, c := range cs.changed {
		gain := (c.value - c.before) * int64(steps)
		c.value, c.before = c.value+gain, c.before+gain
	}
}
