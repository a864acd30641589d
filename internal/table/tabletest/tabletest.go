// Package tabletest reads and forges tables for tests, through Arrow's own reader and writer.
package tabletest

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// A Row holds values as JSON has them: every number is a float64, and null is nil.
type Row = map[string]any

// Rows returns a table's rows.
func Rows(t testing.TB, path string) []Row {
	t.Helper()
	rows, _ := read(t, path)
	return rows
}

func read(t testing.TB, path string) (rows []Row, schema *arrow.Schema) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	file, err := ipc.NewFileReader(bytes.NewReader(data))
	must(t, err)
	for i := range file.NumRecords() {
		record, err := file.Record(i)
		must(t, err)
		text, err := record.MarshalJSON()
		must(t, err)
		var batch []Row
		must(t, json.Unmarshal(text, &batch))
		rows = append(rows, batch...)
	}
	return rows, file.Schema()
}

// Rewrite replaces a table's rows by what change makes of them.
func Rewrite(t testing.TB, path string, change func([]Row) []Row) {
	t.Helper()
	rows, schema := read(t, path)
	text, err := json.Marshal(append([]Row{}, change(rows)...))
	must(t, err)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, bytes.NewReader(text))
	must(t, err)
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	w, err := ipc.NewFileWriter(file, ipc.WithSchema(schema))
	must(t, err)
	must(t, w.Write(record))
	must(t, w.Close())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
