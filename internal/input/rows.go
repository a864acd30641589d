package input

// TableOf returns a table of rows that next decodes from f, until it returns an error such as io.EOF. Their numbers have
// a decimal point, and their places count rows from 1, not lines.
func (f *File) TableOf(names []string, next func() ([]string, error)) *Table {
	t := &Table{Names: columnNames(names), file: f, spelling: spelling{Options: Options{Decimal: "point", DateOrder: f.options.DateOrder}}}
	t.read = func() ([]string, error) {
		t.line++
		return next()
	}
	return t
}
