package sim

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/cluster/decay"
	"github.com/planstep/planstep/internal/fault"
)

// A PastUsage is what guaranteed containers have been allocated of each resource type, in units times seconds, with
// each second faded by its age. See [Config.UsageHalfLife].
type PastUsage [cluster.MaxTypes]float64

// UserUsage returns the past usage of a user's jobs, in all queues.
func (e *Engine) UserUsage(user string) PastUsage {
	b := e.usageBooks()
	return b.read(b.users[user])
}

// PastUsage returns that of the jobs in and below the queue. The root's is everybody's.
func (q *Queue) PastUsage() PastUsage {
	b := q.engine.usageBooks()
	return b.read(b.queues[q])
}

func (e *Engine) usageBooks() *usageBooks {
	if e.pastUsage == nil {
		e.Abort(fault.New("a policy reads past usage, which this run does not keep; set usage_half_life, as in 7d"))
	}
	return e.pastUsage
}

// usageBooks keep past usage. They hear of containers as a policy does, so that a run without them pays nothing.
type usageBooks struct {
	Base
	engine *Engine
	rate   decay.Rate
	users  map[string]*usageBook
	queues map[*Queue]*usageBook
}

type usageBook [cluster.MaxTypes]decay.Usage

func newUsageBooks(e *Engine) *usageBooks {
	return &usageBooks{engine: e, rate: decay.HalfLife(*e.cfg.UsageHalfLife),
		users: map[string]*usageBook{}, queues: map[*Queue]*usageBook{}}
}

func (*usageBooks) ForgetsJobs() bool { return true }

func (b *usageBooks) Started(c *Container) { b.Resized(c, c.Allocation()) }

func (b *usageBooks) Ended(c *Container, _ Outcome) { b.Resized(c, c.Allocation().Times(-1)) }

func (b *usageBooks) Resized(c *Container, change cluster.Resources) {
	change = change.Times(c.Count())
	b.use(bookOf(b.users, c.Job().User()), change)
	b.useBelow(c.Job().queue, change)
}

func (b *usageBooks) JobMoved(j *Job, from *Queue) {
	b.useBelow(from, j.used.Times(-1))
	b.useBelow(j.queue, j.used)
}

func (b *usageBooks) useBelow(q *Queue, change cluster.Resources) {
	for ; q != nil; q = q.parent {
		b.use(bookOf(b.queues, q), change)
	}
}

func (b *usageBooks) use(book *usageBook, change cluster.Resources) {
	for t := range b.engine.types {
		if change[t] != 0 {
			book[t].Use(b.rate, b.engine.now, change[t])
		}
	}
}

func (b *usageBooks) read(book *usageBook) (usage PastUsage) {
	for t := 0; book != nil && t < len(b.engine.types); t++ {
		usage[t] = book[t].At(b.rate, b.engine.now) / float64(b.engine.types[t].Scale())
	}
	return usage
}

func bookOf[K comparable](books map[K]*usageBook, key K) *usageBook {
	book := books[key]
	if book == nil {
		book = &usageBook{}
		books[key] = book
	}
	return book
}
