package input_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
)

func open(t testing.TB, text string, options input.Options) *input.File {
	t.Helper()
	f, err := input.New(t.Context(), "in", strings.NewReader(text), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

// linesOf returns each line with its number, and the file's hash.
func linesOf(ctx context.Context, stored string) (text, hash string, err error) {
	f, err := input.New(ctx, "in", strings.NewReader(stored), input.Options{})
	if err != nil {
		return "", "", err
	}
	defer f.Close()
	var all strings.Builder
	lines := f.Lines()
	for lines.Next() {
		fmt.Fprintf(&all, "%d=%s ", lines.Place().Line, lines.Text())
	}
	if err = lines.Err(); err == nil {
		hash, err = f.Finish()
	}
	return all.String(), hash, err
}

func packings(t *testing.T, text string) map[string]string {
	var gzipped bytes.Buffer
	packer := gzip.NewWriter(&gzipped)
	_, err := io.WriteString(packer, text)
	encoder, zstdErr := zstd.NewWriter(nil)
	if err := errors.Join(err, packer.Close(), zstdErr); err != nil {
		t.Fatal(err)
	}
	return map[string]string{"gzip": gzipped.String(), "zstd": string(encoder.EncodeAll([]byte(text), nil))}
}

// bzipped is "a b\n\nc\n" as the bzip2 command packs it.
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xe6\xf7\x4f\xd6\x00\x00\x02\x51\x00\x00\x10\x40\x00\x38\x00\x20\x00\x21\x83\x41\x9a\x0c\x52\x13\x8b\xb9\x22\x9c\x28\x48\x73\x7b\xa7\xeb\x00"

func TestEveryWayOfSavingGivesTheSameLines(t *testing.T) {
	const clean = "a b\n\nc\n"
	files := packings(t, clean)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	files["clean"], files["bzip2"], files["utf-16"], files["bom"] = clean, bzipped, utf16, "\ufeff"+clean
	files["crlf"], files["cr"], files["no last end"] = "a b\r\n\r\nc\r\n", "a b\r\rc\r", "a b\n \t\nc"
	files["bom in gzip"] = packings(t, "\ufeff"+clean)["gzip"]
	files["two gzip members"] = packings(t, clean[:2])["gzip"] + packings(t, clean[2:])["gzip"]
	for name, stored := range files {
		sum := sha256.Sum256([]byte(stored))
		if text, hash, err := linesOf(t.Context(), stored); text != "1=a b 3=c " ||
			hash != hex.EncodeToString(sum[:]) || err != nil {
			t.Errorf("%s: got %q, hash %s, %v", name, text, hash, err)
		}
	}
}

func TestATruncatedArchiveIsAnError(t *testing.T) {
	var long strings.Builder
	for i := range 30_000 {
		fmt.Fprintln(&long, i*i)
	}
	files := packings(t, long.String())
	files["bzip2"] = bzipped
	for name, stored := range files {
		for _, keep := range []int{5, len(stored) / 2, len(stored) - 5, len(stored) - 1} {
			if _, _, err := linesOf(t.Context(), stored[:keep]); !fault.Is(err) ||
				!strings.Contains(err.Error(), "cut short") {
				t.Errorf("%s cut to %d of %d bytes: got %v", name, keep, len(stored), err)
			}
		}
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := linesOf(ctx, "a\n"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

var jobTable = input.Shape{Header: func(names []string) bool { return input.Column(names, "job_id") >= 0 }}

// rowsOf prints a table of an id, a number and a date.
func rowsOf(f *input.File) (string, error) {
	table, err := f.Table(jobTable, "a header")
	if err != nil {
		return "", err
	}
	var rows []string
	for table.Next() {
		size, _ := table.Number(input.Column(table.Names, "size"))
		at, _ := table.Date(input.Column(table.Names, "submit_time"))
		rows = append(rows, fmt.Sprint(table.Cell(input.Column(table.Names, "job_id")), " ", size, " ",
			max(at.Unix(), 0)))
	}
	return strings.Join(rows, ", "), table.Err()
}

func TestNotationsOfOneTable(t *testing.T) {
	const want = "a 1.5 1706745600, b 1234 1707838200" // 1 February 2024, and the 13th at 15:30
	for name, text := range map[string]string{
		"clean":        "job_id,size,submit_time\na,1.5,2024-02-01\nb,1234,2024-02-13 15:30:00\n",
		"titles":       "Jobs, February\n,,\n\nJob ID,Size,Submit Time\na,1.5,2024-02-01T00:00:00Z\n,,\nb,1234,2024-02-13T16:30:00+01:00\n",
		"german":       "JOB_ID;SIZE;SUBMIT_TIME\r\na;1,5;01.02.2024\r\nb;1.234;13.02.2024 15:30\r\n",
		"american":     "job_id,size,submit_time\n\"a\",1.5,2/1/2024\nb,\"1,234\",2/13/2024 3:30 PM\n",
		"british tabs": "job_id\tsize\tsubmit_time\na\t1.5\t01/02/2024\nb\t1 234\t13/02/2024 15:30:00\n",
		"bars, joined": "size|job_id|submit_time\n 1.5 | a |1 Feb 2024\nsize|job_id|submit_time\n1.234e3|b|2024/02/13 15:30:00.000\n",
	} {
		if got, err := rowsOf(open(t, text, input.Options{})); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestADoubtfulCellNeedsAnOption(t *testing.T) {
	for _, c := range []struct {
		row, complaint string
		options        input.Options
		want           string
	}{
		{"a;1,234;", "in:3: the comma in", input.Options{Decimal: "comma"}, "a 1.234 0"},
		{"a;1,234;", "in:3: the comma in", input.Options{Decimal: "point"}, "a 1234 0"},
		{"a;1;01/02/1970", "in:3: \"01/02/1970\" may have", input.Options{DateOrder: "mdy"}, "a 1 86400"},
	} {
		text := "title\njob_id;size;submit_time\n" + c.row
		if _, err := rowsOf(open(t, text, input.Options{})); err == nil ||
			!strings.HasPrefix(err.Error(), c.complaint) {
			t.Errorf("%s: got %v", c.row, err)
		}
		if got, err := rowsOf(open(t, text, c.options)); got != c.want || err != nil {
			t.Errorf("%s with %+v: got %q, %v", c.row, c.options, got, err)
		}
	}
}

// valuesOf prints each JSON value with the line of its key b.
func valuesOf(f *input.File) (text string, err error) {
	values := f.JSON()
	err = values.Each(func() error {
		node, err := values.Value()
		if err == nil && node.Get("b") != nil {
			text += fmt.Sprintf("%v@%d ", node, node.Get("b").At.Line)
		}
		return err
	})
	return text, err
}

func TestJSONValuesKeepTheirLines(t *testing.T) {
	const want = `{a: "1", b: 2}@2 {b: true}@4 `
	for _, text := range []string{"{\"a\": \"1\",\n\"b\": 2}\n\n{\"b\": true}",
		"\ufeff[{\"a\": \"1\",\r\n\"b\": 2},\r\n\r\n{\"b\": true}]\r\n"} {
		if got, err := valuesOf(open(t, text, input.Options{})); got != want || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestBadTextIsRefusedWithItsLine(t *testing.T) {
	endless := strings.Repeat("x", input.MaxLine+1<<20)
	lines := func(f *input.File) (string, error) {
		l := f.Lines()
		for l.Next() {
			_ = l.Text()
		}
		return "", l.Err()
	}
	for _, c := range []struct {
		read       func(*input.File) (string, error)
		text, want string
	}{
		{lines, "a\n" + endless, "in:2: a line or value here is longer than 16 MiB"},
		{rowsOf, "job_id,size\na,1\n\"" + endless, "in:3: a line or value here is longer"},
		{rowsOf, "title\njob_id,size\na,1\n\"b,2\nc,3\n", `in:4: extraneous or missing "`},
		{rowsOf, "job_id,size\n" + strings.Repeat(",", 2*input.MaxCells),
			"in:2: a line or value here is longer than 16 MiB or 100000 cells"},
		{rowsOf, "id,size\n", "in: the first 50 lines lack a header"},
		{valuesOf, "{}\n{\"a\":\n\"" + endless, "in:2: a line or value here is longer"},
		{valuesOf, "{}\n{\"a\": 1,\n}", "in:2: not valid JSON"},
		{valuesOf, "{}\n\n{\"a\": 1, \"a\": 2}", "in:3: not valid JSON: duplicate"},
		{valuesOf, "{}\n{\"a\": [1", "in:2: the file ends in the middle"},
		{valuesOf, strings.Repeat("[", 500), "in:1: values nest more than 100 deep"},
		{valuesOf, `{"a": [` + strings.Repeat("1,", input.MaxValues) + "1]}", "in:1: one record holds more than"},
	} {
		if _, err := c.read(open(t, c.text, input.Options{})); !fault.Is(err) ||
			!strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}

// FuzzText holds that any bytes either can be read in each way, or are refused as bad input.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"x\njob_id;size;submit_time\na;1,5;13/02/2024 3:04 PM\n",
		`[{"a": [1, null], "b": "c"}] {}`, bzipped} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		for _, read := range []func(*input.File) (string, error){rowsOf, valuesOf} {
			file, err := input.New(t.Context(), "in", strings.NewReader(stored), input.Options{})
			if err == nil {
				_, err = read(file)
				file.Close()
			}
			if err != nil && !fault.Is(err) {
				t.Fatal(err)
			}
		}
	})
}

func TestFiniteAgreesWithParseFloat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-+]?[0-9]{0,22}([./:e][0-9]{0,3})?`).Draw(t, "text")
		want, err := strconv.ParseFloat(text, 64)
		if got, ok := input.Finite(text); ok != (err == nil) || ok && got != want {
			t.Fatalf("got %v, %v; want %v, %v", got, ok, want, err)
		}
	})
}
