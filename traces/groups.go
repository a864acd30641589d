package traces

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"strconv"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/traces/spool"
)

// groups brings together, in bounded memory, the rows that share a name. T is what [spool.Append] can keep.
type groups[T any] struct {
	r      *Reading
	sorter spool.Sorter
	files  []string
	added  int64
	sorted bool

	latest member[T]
	key    int64 // of its group
	record []byte
}

// A member is a row in its group.
type member[T any] struct {
	Group      string
	Rank       int64 // how many rows were added before it
	File, Line int
	Row        T
}

// add keeps a row. Those of one group come back by order, and then as they were added.
func (g *groups[T]) add(group string, order int64, at fault.Place, row T) {
	if len(g.files) == 0 || g.files[len(g.files)-1] != at.File {
		g.files = append(g.files, at.File)
	}
	if g.added == 0 || group != g.latest.Group {
		hash := sha256.Sum256([]byte(group))
		g.key = int64(binary.LittleEndian.Uint64(hash[:]))
	}
	g.latest = member[T]{group, g.added, len(g.files) - 1, at.Line, row}
	g.added++
	g.record = spool.Append(g.record[:0], &g.latest)
	if err := g.sorter.Add(g.key, order, g.record); err != nil {
		g.r.fail(err)
	}
}

func (g *groups[T]) place(m *member[T]) fault.Place {
	return fault.Place{File: g.files[m.File], Line: m.Line}
}

func (g *groups[T]) close() { g.sorter.Close() }

// uniqueName returns a group for the next row alone.
func (g *groups[T]) uniqueName() string { return "\x00" + strconv.FormatInt(g.added, 10) }

// each shows visit the rows, and calls done after the last of each group. The order of the groups is fixed, but means
// nothing. No row may be added afterwards.
func (g *groups[T]) each(visit func(*member[T]), done func()) error {
	if g.added == 0 {
		return nil
	}
	if !g.sorted {
		if err := g.sorter.Sort(); err != nil {
			return err
		}
		g.sorted = true
	}
	next := g.sorter.Records()
	var last *member[T]
	for key := int64(0); g.r.Err() == nil; {
		record, err := next()
		if errors.Is(err, io.EOF) {
			done()
			break
		} else if err != nil {
			return err
		}
		m := new(member[T])
		spool.Decode(record.Data, m)
		switch {
		case last == nil || m.Group == last.Group:
		case record.Key == key:
			return fault.At(g.place(m), "the names %s and %s have the same hash; rename one",
				fault.Quote(m.Group), fault.Quote(last.Group))
		default:
			done()
		}
		last, key = m, record.Key
		visit(m)
	}
	return g.r.Err()
}
