package priority

import (
	"math"
	"time"

	"github.com/planstep/planstep/cluster/decay"
	"github.com/planstep/planstep/policies/slurm/accounts"
)

// An entry is an association's place in fair share.
type entry struct {
	association *accounts.Association
	parent      *entry
	usage       float64 // billed seconds, faded

	head    *entry   // the nearest account above it that does not defer
	members []*entry // those whose head it is
	part    float64  // of its head's shares; 0 if it defers
	order   int      // its place in the tree, depth first

	factor    float64 // a user's fair share, from 0 to 1
	level     float64 // under Fair Tree
	effective float64 // under the classic formula
	stale     bool    // the classic formula has yet to give the user a factor after the last tick
}

// A tree has an entry for each association.
type tree struct {
	database *accounts.Database
	entries  []*entry // as the database's associations
	users    int
	linked   int // how many of the entries have their head and part
}

func newTree(database *accounts.Database) *tree {
	t := &tree{database: database}
	t.grow()
	below := make([]float64, len(t.entries))
	for i := len(t.entries) - 1; i >= 0; i-- {
		e := t.entries[i]
		e.usage = max(e.association.Settings.Usage, below[i])
		if e.parent != nil {
			below[e.parent.association.Index] += e.usage
		}
	}
	return t
}

// grow adds the associations that are new. A new user has used nothing, and so has the best factor until the next tick.
func (t *tree) grow() {
	for _, a := range t.database.Associations[len(t.entries):] {
		e := &entry{association: a, factor: 1}
		if a.Parent != nil {
			e.parent = t.entries[a.Parent.Index]
		}
		if a.User != "" {
			t.users++
		}
		t.entries = append(t.entries, e)
	}
}

// link gives each entry its head, its members and its part, unless none is new.
func (t *tree) link() {
	t.grow() // a job that was rejected may have brought an association
	if t.linked == len(t.entries) {
		return
	}
	t.linked = len(t.entries)
	order := 0
	var gather func(head *entry, below *accounts.Association)
	gather = func(head *entry, below *accounts.Association) {
		for _, child := range below.Children {
			e := t.entries[child.Index]
			e.head, e.order, e.members = head, order, e.members[:0]
			order++
			head.members = append(head.members, e)
			if child.Defers() {
				gather(head, child)
			} else {
				gather(e, child)
			}
		}
	}
	root := t.entries[0]
	root.members = root.members[:0]
	gather(root, root.association)
	for _, e := range t.entries {
		e.divideShares()
	}
}

func (e *entry) divideShares() {
	total := 0.0
	for _, member := range e.members {
		total += member.shares()
	}
	for _, member := range e.members {
		member.part = ratio(member.shares(), total)
	}
}

func (e *entry) shares() float64 {
	if e.association.Defers() {
		return 0
	}
	return float64(e.association.Settings.Fairshare)
}

func (e *entry) charge(usage float64) {
	for ; e != nil; e = e.parent {
		e.usage += usage
	}
}

// negligible is usage that counts as none. Below it numbers lose digits, and arithmetic on them is slow.
const negligible = 1e-300

func (t *tree) fade(left float64) {
	for _, e := range t.entries {
		e.usage *= left
		if e.usage < negligible {
			e.usage = 0
		}
	}
}

// ratio is a quotient, or 0 for one by 0.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// rateOf returns how fast usage fades under PriorityDecayHalfLife. Slurm keeps 1 - 0.693 / half-life of it each second.
func rateOf(halfLifeSeconds float64) decay.Rate {
	return decay.Rate(-math.Log(1 - ratio(0.693, halfLifeSeconds)))
}

// nextReset returns the first time after now at which PriorityUsageResetPeriod clears usage.
func nextReset(period string, now int64) int64 {
	date := time.Unix(now, 0).UTC()
	year, month, day := date.Date()
	switch period {
	case "daily":
		day++
	case "weekly":
		day += 7 - int(date.Weekday())
	case "monthly":
		month, day = month+1, 1
	case "quarterly":
		month, day = month+3-(month-1)%3, 1
	case "yearly":
		month, day = 13, 1
	default:
		return math.MaxInt64
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()
}
