package batch

import (
	"math"

	"github.com/planstep/planstep/sim"
)

type fifo struct {
	scheduler
	line *waitlist
}

// FIFO returns the scheduler that serves jobs in order, and passes over what does not fit.
func FIFO(options Options) (sim.Scheduler, error) {
	f := &fifo{}
	return f, f.init(options, f, false)
}

func (f *fifo) Start(e *sim.Engine) error {
	err := f.scheduler.Start(e)
	f.line = f.newWaitlist(f.order, 0)
	return err
}

func (f *fifo) submit(e *entry, alone bool) {
	if f.line.update(e); alone {
		f.pass()
	}
}

func (f *fifo) complete(_ completion, alone bool) {
	if alone {
		f.pass()
	}
}

// act makes a pass in every step, since one that is not due finds no room.
func (f *fifo) act(bool) { f.pass() }

func (f *fifo) pass() { f.line.scan(f, math.MaxInt) }

func (f *fifo) eligible(l *lane) *laneNode {
	if f.fits(l.request()) {
		return l.first
	}
	return nil
}

func (f *fifo) serve(e *entry) bool {
	granted := f.engine.Fill(e.request, f.most(e.request))
	f.line.update(e)
	return granted > 0
}
