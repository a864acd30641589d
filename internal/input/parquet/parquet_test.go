package parquet

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/planstep/planstep/internal/input"
)

// samples returns one table as pyarrow writes it with several codecs, encodings and versions of pages.
func samples(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/*.parquet")
	files := map[string][]byte{}
	for _, path := range paths {
		files[path], _ = os.ReadFile(path)
	}
	if len(files) == 0 {
		t.Fatal("there are no samples")
	}
	return files
}

// rowsOf returns the first rows of a file. It fails the test if that allocates far more than a small file can need.
func rowsOf(t *testing.T, data []byte) (rows []string, err error) {
	t.Helper()
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := allocated()
	err = read(bytes.NewReader(data), int64(len(data)), func(row input.Row) bool {
		rows = append(rows, strings.Join(row.Cells, "|"))
		return len(rows) < 100
	})
	if spent := allocated() - before; spent > 200<<20 {
		t.Errorf("%d bytes made the reader allocate %d MiB", len(data), spent>>20)
	}
	return rows, err
}

func TestCellsAreAsInCSV(t *testing.T) {
	want := []string{
		"text|bytes|whole|small|real|decimal|instant|day|clock|length|truth|list|size.cpus",
		"job-1|u1|-1|255|0.5|-1.25|2024-03-04T09:00:01.5Z|2024-03-04|09:00:01.500|90s|true||2",
		"|u2||0|0.001||||||false||",
		"job-é||7|1||3||||86400s|||",
	}
	for path, data := range samples(t) {
		got, err := rowsOf(t, data)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", path, err, diff)
		}
	}
}

func TestAFileThatIsCutShortIsRefused(t *testing.T) {
	for path, data := range samples(t) {
		for _, length := range []int{5, 11, len(data) / 2, len(data) - 1} {
			if _, err := rowsOf(t, data[:length]); err == nil {
				t.Errorf("%s was read from %d bytes", path, length)
			}
		}
	}
}

// A crafted file has one page of one optional column.
type crafted struct {
	rows     int64
	codec    format.CompressionCodec
	encoding format.Encoding
	unpacked int32
	page     []byte
}

func (c crafted) bytes(t *testing.T) []byte {
	var protocol thrift.CompactProtocol
	marshal := func(value any) []byte {
		data, err := thrift.Marshal(&protocol, value)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var sound bytes.Buffer
	if err := parquet.Write(&sound, []struct{ N *int64 }{{}}); err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(sound.Bytes()), int64(sound.Len()))
	if err != nil {
		t.Fatal(err)
	}
	header := format.PageHeader{Type: format.DataPage, UncompressedPageSize: c.unpacked,
		CompressedPageSize: int32(len(c.page))}
	header.DataPageHeader.Set(format.DataPageHeader{
		NumValues: int32(min(c.rows, 1<<31-1)), Encoding: c.encoding, DefinitionLevelEncoding: format.RLE,
	})
	page, footer := append(marshal(&header), c.page...), file.Metadata()
	footer.NumRows, footer.RowGroups[0].NumRows = c.rows, c.rows
	chunk := &footer.RowGroups[0].Columns[0].MetaData
	chunk.Codec, chunk.DataPageOffset, chunk.TotalCompressedSize = c.codec, int64(len(magic)), int64(len(page))
	return withFooter(page, marshal(footer))
}

func withFooter(pages, footer []byte) []byte {
	return slices.Concat([]byte(magic), pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))),
		[]byte(magic))
}

func TestCraftedFilesAreRefusedCheaply(t *testing.T) {
	levels := func(count uint64) []byte { // a run of values that are not null
		run := append(binary.AppendUvarint(nil, count<<1), 1)
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(run))), run...)
	}
	plain := func(rows int64, encoding format.Encoding, page []byte) []byte {
		return crafted{rows, format.Uncompressed, encoding, int32(len(page)), page}.bytes(t)
	}
	seven := append(levels(1), 7, 0, 0, 0, 0, 0, 0, 0)
	if rows, err := rowsOf(t, plain(1, format.Plain, seven)); err != nil || !slices.Equal(rows, []string{"N", "7"}) {
		t.Fatalf("a sound file gives %q, %v", rows, err)
	}
	encoder, _ := zstd.NewWriter(nil)
	bomb := bytes.Repeat(encoder.EncodeAll(make([]byte, 1<<20), nil), 10_000) // 10 GB
	manyDeltas := slices.Concat(levels(1), []byte{0x80, 1, 4}, binary.AppendUvarint(nil, 1<<31-1), []byte{0})
	wideSuffixes := samples(t)[filepath.Join("testdata", "mixed-delta.parquet")]
	wideSuffixes[46] = 255 // the bits of each suffix's length in the first column
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"rows":        {plain(1<<40, format.Plain, seven), "more than 100000000 rows"},
		"values":      {plain(maxRows, format.Plain, seven), "more than 1 GiB"},
		"page":        {crafted{1, format.Snappy, format.Plain, 1<<31 - 1, seven}.bytes(t), "more than 1 GiB"},
		"zstd bomb":   {crafted{1, format.Zstd, format.Plain, 14, bomb}.bytes(t), "damaged"},
		"broken LZ4":  {crafted{1, format.Lz4Raw, format.Plain, 14, []byte{0xff, 0xff}}.bytes(t), "damaged"},
		"levels":      {plain(1, format.Plain, levels(1<<31-1)), "damaged"},
		"deltas":      {plain(1, format.DeltaBinaryPacked, manyDeltas), "damaged"},
		"suffixes":    {wideSuffixes, "damaged"},
		"footer list": {withFooter(nil, []byte{0x29, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07, 0}), "footer is damaged"},
		"nesting":     {withFooter(nil, bytes.Repeat([]byte{0xfc}, 1<<20)), "footer is damaged"},
	} {
		if _, err := rowsOf(t, c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

// FuzzRows holds that no file ends the process, or makes it allocate far past the file's size.
func FuzzRows(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { _, _ = rowsOf(t, data) })
}
