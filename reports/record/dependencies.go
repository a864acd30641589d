package record

import (
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/sim"
)

// dependenceColumns are the columns of jobs.arrow that a run has if some job comes after another.
type dependenceColumns struct {
	after       *table.List
	afterAny    *table.Bool
	think, wait *table.Int64
}

func declareDependence(w *table.Writer) *dependenceColumns {
	return &dependenceColumns{w.List("after"), w.Bool("after_any"), w.Int64("think_ms"), w.Int64("dependency_ms")}
}

func (c *dependenceColumns) add(d *sim.Dependence) {
	if d == nil {
		d = &sim.Dependence{}
	}
	c.after.Add(d.After)
	c.afterAny.Add(d.AfterAny)
	c.think.Add(int64(d.Think))
	c.wait.Add(int64(d.Wait))
}
