package record

import (
	"slices"
	"testing"
)

func TestListComesBackFromMemoryAndDisk(t *testing.T) {
	for _, count := range []int{0, 1, spillChunk, 10*spillChunk + 1} {
		file := &spillFile{dir: t.TempDir(), fail: func(err error) { t.Error(err) }, kept: spillBytes - 16*spillChunk}
		lists, want := [2]spillList[int64]{{file: file}, {file: file}}, [2][]int64{}
		for i := range 2 * count {
			lists[i%2].add(int64(i))
			want[i%2] = append(want[i%2], int64(i))
		}
		for i := range lists {
			var got []int64
			for chunk := range lists[i].chunks {
				got = append(got, chunk...)
			}
			if !slices.Equal(got, want[i]) {
				t.Errorf("list %d of %d values came back otherwise", i, count)
			}
		}
		if spilled := file.size > 0; file.remove() != nil || spilled != (count > spillChunk) {
			t.Errorf("%d values: spilled %v, error %v", count, spilled, file.err)
		}
	}
}
