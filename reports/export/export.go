// Package export writes the tables of a result as CSV or Parquet.
package export

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/flat"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/result"
)

// A part is an Arrow file whose rows go into a table, each behind the same first cells.
type part struct {
	path  string
	first []any
}

// A plan is a table to write.
type plan struct {
	name  string
	first []flat.Column
	parts []part
}

// Tables writes each table of a result into the folder out, or else into a folder of the result's that is named after
// the format. A comparison gives the tables of all its runs, joined, and its own. It returns the files' paths.
func Tables(ctx context.Context, dir, out string, format flat.Format) (paths []string, err error) {
	plans, err := plansFor(ctx, dir)
	if err != nil {
		return nil, err
	}
	below := ""
	if out == "" {
		out, below = dir, string(format)
	}
	draft, err := folder.Amend(out)
	if err != nil {
		return nil, err
	}
	defer draft.Discard()
	if err := os.MkdirAll(filepath.Join(draft.Dir, below), 0o777); err != nil {
		return nil, err
	}
	for _, p := range plans {
		name := filepath.Join(below, strings.TrimSuffix(p.name, "arrow")+string(format))
		file, err := os.Create(filepath.Join(draft.Dir, name))
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(p.write(ctx, file, format), file.Close()); err != nil {
			return nil, err
		}
		paths = append(paths, filepath.Join(out, name))
	}
	return paths, draft.Commit()
}

func plansFor(ctx context.Context, dir string) (plans []*plan, err error) {
	add := func(dir string, columns []flat.Column, first []any) {
		for _, name := range folder.Tables(dir) {
			i := slices.IndexFunc(plans, func(p *plan) bool { return p.name == name })
			if i < 0 {
				i, plans = len(plans), append(plans, &plan{name: name, first: columns})
			}
			plans[i].parts = append(plans[i].parts, part{filepath.Join(dir, name), first})
		}
	}
	add(dir, nil, nil)
	if !result.IsComparison(dir) {
		_, err := reports.ReadSummary(dir)
		return plans, err
	}
	c, err := result.OpenComparison(ctx, dir)
	if err != nil {
		return nil, err
	}
	columns := []flat.Column{{Name: "variant", Type: ""}, {Name: "seed", Type: int64(0)}}
	for _, key := range c.Varied {
		columns = append(columns, flat.Column{Name: key, Type: ""})
	}
	for _, v := range c.Variants {
		for _, trial := range c.Runs[v.Name] {
			first := []any{v.Name, trial.Seed}
			for _, key := range c.Varied {
				first = append(first, flat.Text(v.Settings[key]))
			}
			add(c.Path(trial), columns, first)
		}
	}
	return plans, nil
}

// columns returns those of all parts. One whose type differs between them is text.
func (p *plan) columns() (columns []flat.Column, err error) {
	for _, part := range p.parts {
		header, err := table.ReadHeader(part.path)
		if err != nil {
			return nil, err
		}
		for k, name := range header.Columns {
			i := slices.IndexFunc(columns, func(c flat.Column) bool { return c.Name == name })
			if i < 0 {
				columns = append(columns, flat.Column{Name: name, Type: header.Types[k]})
			} else if columns[i].Type != header.Types[k] {
				columns[i].Type = ""
			}
		}
	}
	return columns, nil
}

func (p *plan) write(ctx context.Context, file *os.File, format flat.Format) error {
	columns, err := p.columns()
	if err != nil {
		return err
	}
	head := slices.Clone(p.first)
	for _, column := range columns {
		for slices.ContainsFunc(head, func(c flat.Column) bool { return c.Name == column.Name }) {
			column.Name = "attribute_" + column.Name // as in jobs.arrow, where a trace's column has a name that is taken
		}
		head = append(head, column)
	}
	w := format.NewWriter(file, head)
	for _, part := range p.parts {
		err := table.Read(part.path, func(b *table.Batch) error {
			return cmp.Or(ctx.Err(), writeBatch(w, b, part.first, columns))
		})
		if err != nil {
			return err
		}
	}
	return w.Close()
}

func writeBatch(w flat.Writer, b *table.Batch, first []any, columns []flat.Column) error {
	cells := make([][]any, len(columns))
	for k, column := range columns {
		cells[k] = b.Cells(column.Name)
	}
	row := append(slices.Clone(first), make([]any, len(columns))...)
	for i := range b.Len {
		for k, column := range columns {
			cell := cells[k][i]
			if _, isText := cell.(string); column.Type == "" && cell != nil && !isText {
				cell = fmt.Sprint(cell)
			}
			row[len(first)+k] = cell
		}
		if err := w.Row(row); err != nil {
			return err
		}
	}
	return nil
}
