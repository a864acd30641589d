package table_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/table"
)

// foreignFile returns two equal batches of the types that data frames write.
func foreignFile(t testing.TB) []byte {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Uint16},
		{Name: "submit", Type: arrow.FixedWidthTypes.Timestamp_ms},
		{Name: "duration", Type: arrow.FixedWidthTypes.Duration_ms},
		{Name: "cpus", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
		{Name: "user", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		{Name: "hosts", Type: arrow.ListOf(arrow.PrimitiveTypes.Int8)},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"id": 1, "submit": 1500, "duration": 90500, "cpus": 0.5, "user": "ann", "hosts": [1]},
		{"id": 2, "submit": 86400000, "duration": 0, "cpus": null, "user": "bob", "hosts": []}]`))
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "jobs.arrow"))
	if err != nil {
		t.Fatal(err)
	}
	writer, err := ipc.NewFileWriter(file, ipc.WithSchema(schema))
	if err != nil {
		t.Fatal(err)
	}
	written := errors.Join(writer.Write(batch), writer.Write(batch), writer.Close(), file.Close())
	data, err := os.ReadFile(file.Name())
	if err := errors.Join(written, err); err != nil {
		t.Fatal(err)
	}
	return data
}

func formatRows(data []byte) (string, error) {
	rows, err := table.OpenRows(bytes.NewReader(data), int64(len(data)), fault.Place{File: "jobs.arrow"})
	if err != nil {
		return "", err
	}
	lines := []string{strings.Join(rows.Names, ",")}
	for {
		cells, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(lines, "\n"), nil
		} else if err != nil {
			return "", err
		}
		lines = append(lines, strings.Join(cells, ","))
	}
}

func TestRowsFormatCells(t *testing.T) {
	want := "id,submit,duration,cpus,user,hosts" + strings.Repeat("\n1,1970-01-01T00:00:01.5Z,90.5s,0.5,ann,\n2,1970-01-02T00:00:00Z,0s,,bob,", 2)
	if got, err := formatRows(foreignFile(t)); got != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
}

func TestRowsOfACutFileAreRefused(t *testing.T) {
	data := foreignFile(t)
	for length := 0; length < len(data); length += 37 {
		if text, err := formatRows(data[:length]); !fault.Is(err) {
			t.Fatalf("%d of %d bytes give %q, %v", length, len(data), text, err)
		}
	}
}

func FuzzRows(f *testing.F) {
	f.Add(foreignFile(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := formatRows(data); err != nil && !fault.Is(err) {
			t.Fatalf("%v is not reported as bad input", err)
		}
	})
}
