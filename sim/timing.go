package sim

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// A timing is the progress of a container that has been restored, blocked or suspended, or that runs under the execution
// model. Keeping it apart keeps a Container to two cache lines, which is what a large run waits for.
type timing struct {
	overhead  cluster.Time // of restoring a checkpoint
	since     cluster.Time // when its allocation last changed
	doneSince cluster.Time // what was done at since
	workFrom  cluster.Time
	done      cluster.Time // before workFrom
	taken     *cluster.Resources
	extra     *cluster.Resources // beyond its size; see Enlarge
	run       taskRun
}

// timingToChange returns the container's timing, and makes it if there is none.
func (c *Container) timingToChange() *timing {
	if c.timing == nil {
		c.timing = &timing{since: c.start, workFrom: c.start}
	}
	return c.timing
}

// taken returns what a suspension has taken, or nil.
func (c *Container) taken() *cluster.Resources {
	if c.timing == nil {
		return nil
	}
	return c.timing.taken
}

// ending returns what happens when the container has done its work.
func (c *Container) ending() ending {
	if c.timing == nil {
		return completes
	}
	return c.timing.run.ending
}

// end returns when the container will have done its work, or Never.
func (c *Container) end() cluster.Time {
	if c.bucket == nil {
		return cluster.Never
	}
	return c.bucket.at
}

func (e *Engine) setEnd(c *Container, end cluster.Time) {
	e.containers.ends.add(c, end)
	c.countWorking(1)
}

func (e *Engine) clearEnd(c *Container) {
	if c.bucket != nil {
		e.containers.ends.remove(c)
		c.countWorking(-1)
	}
}

func (c *Container) countWorking(change int) {
	if !c.request.opportunistic {
		c.node.partition.working += change
	}
}

// speed returns how fast a container works: as fast as its scarcest resource allows.
func (c *Container) speed() float64 {
	speed := 1.0
	if taken := c.taken(); taken != nil {
		for t, size := range c.request.shape.size {
			if size > 0 {
				speed = min(speed, float64(size-taken[t])/float64(size))
			}
		}
	}
	return speed
}

// progress returns how much of its work a container has done.
func (e *Engine) progress(c *Container) cluster.Time {
	if c.end() <= e.now && c.request.service == nil {
		return c.work
	}
	return c.progressBy(e.now)
}

func (c *Container) progressBy(now cluster.Time) cluster.Time {
	done, from := cluster.Time(0), c.start
	if c.timing != nil {
		done, from = c.timing.done, c.timing.workFrom
	}
	if c.bucket == nil || now <= from {
		return done
	}
	return min(c.work, done+cluster.Time(float64(now-from)*c.speed()))
}

// planEnd works out a container's end anew, once what it has done is up to date. It does nothing for the time of the
// pause.
func (c *Container) planEnd(pause cluster.Time) {
	e := c.request.engine
	if pool := c.request.pool; pool != nil {
		pool.resized(c, pause)
		return
	}
	e.clearEnd(c)
	p := c.timingToChange()
	p.workFrom = max(p.workFrom, e.now) + pause
	if c.request.service != nil {
		e.setEnd(c, max(e.now, c.request.endOf(int(c.task))))
	} else if speed := c.speed(); speed > 0 && !c.request.Blocked() {
		e.setEnd(c, p.workFrom+cluster.Time(min(math.Ceil(float64(c.work-p.done)/speed), lastInstant)))
	}
}
