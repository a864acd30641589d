package sim

import (
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

// A queueTree is the queues of a run, and the accounts of its leaves.
type queueTree struct {
	engine        *Engine
	root          *Queue
	byPath        map[string]*Queue
	byName        map[string][]*Queue
	accounts      int
	closed        map[string]*account // by path, of the leaves that have been removed and may be made again
	dirtyAccounts []*account
	sharesStale   bool
}

// An account is the usage of a leaf as the tables show it. The queues below a reservable one share its account.
type account struct {
	Usage
	dirty bool
}

func (tree *queueTree) build() error {
	tree.byPath, tree.byName, tree.closed = map[string]*Queue{}, map[string][]*Queue{}, map[string]*account{}
	var build func(parent *Queue, spec *cluster.Queue) (*Queue, error)
	build = func(parent *Queue, spec *cluster.Queue) (*Queue, error) {
		q, err := tree.add(parent, spec)
		for i := 0; i < len(spec.Queues) && err == nil; i++ {
			_, err = build(q, &spec.Queues[i])
		}
		return q, err
	}
	var err error
	tree.root, err = build(nil, &tree.engine.cfg.Queues)
	return err
}

func (tree *queueTree) add(parent *Queue, spec *cluster.Queue) (q *Queue, err error) {
	e := tree.engine
	q = &Queue{engine: e, spec: spec, path: "root", parent: parent, maxRequest: e.cfg.Cluster.Max}
	if parent != nil {
		q.path, q.maxRequest, q.defaultLabel = spec.Name, parent.maxRequest, parent.defaultLabel
		if parent.parent != nil {
			q.path = parent.path + "." + spec.Name
		}
		parent.children = append(parent.children, q)
		tree.byPath[q.path] = q
		tree.byName[spec.Name] = append(tree.byName[spec.Name], q)
		if parent.spec.Reservable {
			q.account = tree.accountOf(parent)
		}
	}
	q.defaultLabel = conf.ValueOr(spec.DefaultLabel, q.defaultLabel)
	q.maxRequest, err = e.types.Down(spec.MaxAllocation, q.maxRequest)
	if err != nil {
		return nil, fault.Under(err, q.Setting("max_allocation"))
	}
	return q, nil
}

// accountOf opens a leaf's account when it is first needed, since only then is it certain that the queue is no parent.
func (tree *queueTree) accountOf(q *Queue) *account {
	if q.account == nil {
		q.account = tree.closed[q.path]
	}
	if q.account == nil {
		q.account = &account{Usage: Usage{Key: tree.accounts, Queue: q.path}}
		tree.accounts++
	}
	return q.account
}

// usageToChange returns the usage of a leaf for a change, which the recorder sees at the end of the instant.
func (tree *queueTree) usageToChange(q *Queue) *Usage {
	a := q.account
	if a == nil {
		a = tree.accountOf(q)
	}
	if !a.dirty {
		a.dirty = true
		tree.dirtyAccounts = append(tree.dirtyAccounts, a)
	}
	return &a.Usage
}

func (tree *queueTree) reportUsage() {
	e := tree.engine
	if tree.sharesStale {
		tree.sharesStale = false
		e.cfg.Recorder.Capacity(e.now, &e.fleet.total)
		if !e.rules.SetsGuarantees {
			tree.shareOut(tree.root, 1)
		}
	}
	for _, a := range tree.dirtyAccounts {
		a.dirty = false
		e.cfg.Recorder.Usage(e.now, &a.Usage)
	}
	tree.dirtyAccounts = tree.dirtyAccounts[:0]
}

// shareOut gives each leaf its nominal part of the cluster, so that runs without guarantees compare with runs that have
// them.
func (tree *queueTree) shareOut(q *Queue, fraction float64) {
	e := tree.engine
	var amounts cluster.Resources
	for t := range e.types {
		amounts[t] = int64(float64(e.fleet.total[t])*fraction + 1e-6)
	}
	if len(q.children) == 0 && q != tree.root {
		internals{e}.SetGuarantee(q, amounts)
	}
	for i, part := range q.spec.Fractions(e.types, amounts) {
		tree.shareOut(q.children[i], fraction*part)
	}
}

// Root returns the top of the queue tree.
func (e *Engine) Root() *Queue { return e.queues.root }

func (tree *queueTree) at(path string) *Queue {
	if path == "root" {
		return tree.root
	}
	return tree.byPath[strings.TrimPrefix(path, "root.")]
}

// FindQueue returns the queue with a dotted path, which may start with "root.", or with a name that no other has; or
// nil.
func (e *Engine) FindQueue(name string) *Queue {
	if q := e.queues.at(name); q != nil || len(e.queues.byName[name]) != 1 {
		return q
	}
	return e.queues.byName[name][0]
}
