package table

import (
	"bytes"
	"io"
	"testing"

	"github.com/pierrec/lz4/v4"
)

// FuzzFrame has a general LZ4 reader undo our compression. The data is repeated, so that it has matches and spans blocks.
func FuzzFrame(f *testing.F) {
	for _, times := range []uint16{0, 1, 2, 3, 35, 1000, 30_000} {
		f.Add([]byte("finished"), times, uint16(7), []byte("x"))
		f.Add([]byte{1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0}, times, uint16(7), []byte{})
		f.Add([]byte("abcdefghijklmnopqrstuvwxyz000000000"), times, uint16(0), []byte("no match in this tail"))
	}
	f.Fuzz(func(t *testing.T, data []byte, times, width uint16, tail []byte) {
		want := append(bytes.Repeat(data, min(int(times), 200_000/(len(data)+1))), tail...)
		got, err := io.ReadAll(lz4.NewReader(bytes.NewReader(appendFrame(nil, want, int(width)+1))))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d bytes came back as %d others (error: %v)", len(want), len(got), err)
		}
	})
}
