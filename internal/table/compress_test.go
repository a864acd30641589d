package table

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/pierrec/lz4/v4"
)

// drawWords makes stretches in which numbers repeat, recur, or differ in some of their bytes.
func drawWords(random *rand.Rand, count int) (data []byte) {
	for value := uint64(0); len(data) < 8*count; {
		mask, back := random.Uint64()>>(8*random.IntN(9))<<(8*random.IntN(8)), 8*random.IntN(1<<random.IntN(14))
		recurs := random.IntN(3) == 0 && back > 0 && back <= len(data)
		for range 1 + random.IntN(1<<random.IntN(11)) {
			value ^= random.Uint64() & mask
			if recurs {
				value = binary.LittleEndian.Uint64(data[len(data)-back:])
			}
			data = binary.LittleEndian.AppendUint64(data, value)
		}
	}
	return data[:8*count]
}

func TestLibraryUnpacksCompressedWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		want := drawWords(random, 1+random.IntN(1<<random.IntN(16)))
		got, err := io.ReadAll(lz4.NewReader(bytes.NewReader(appendFrame(nil, want, compressWords))))
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%d bytes came back otherwise (error: %v)", len(want), err)
		}
	}
}

func TestCommonColumnsShrink(t *testing.T) {
	for name, c := range map[string]struct {
		value     func(row uint64) uint64
		mostBytes float64 // for each row
	}{
		"constant": {func(uint64) uint64 { return 7 }, 0.05},
		"cyclic":   {func(row uint64) uint64 { return row % 5 << 40 }, 0.05},
		"counter":  {func(row uint64) uint64 { return 1<<40 + row }, 4.1},
	} {
		var data []byte
		for row := range uint64(batchRows) {
			data = binary.LittleEndian.AppendUint64(data, c.value(row))
		}
		if each := float64(len(appendFrame(nil, data, compressWords))) / batchRows; each > c.mostBytes {
			t.Errorf("a %s column takes %.2f bytes a row", name, each)
		}
	}
}
