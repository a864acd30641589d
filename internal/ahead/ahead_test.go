package ahead_test

import (
	"errors"
	"io"
	"testing"

	"github.com/planstep/planstep/internal/ahead"
)

func TestYieldsEveryItemInOrderAndThenTheError(t *testing.T) {
	for total := range 10 {
		made := 0
		s := ahead.New(3, func(item *int) error {
			if made == total {
				return io.EOF
			}
			*item, made = made, made+1
			return nil
		})
		for want := range total {
			if item, err := s.Next(); err != nil || *item != want {
				t.Fatalf("item %d of %d: got %v, %v", want, total, item, err)
			}
		}
		for range 2 {
			if _, err := s.Next(); !errors.Is(err, io.EOF) {
				t.Fatalf("after %d items: got %v", total, err)
			}
		}
		s.Stop()
	}
}

func TestStopWaitsForTheBatchInTheMaking(t *testing.T) {
	made := 0
	s := ahead.New(100, func(*int) error { made++; return nil })
	if _, err := s.Next(); err != nil {
		t.Fatal(err)
	}
	s.Stop()
	if made != 200 {
		t.Errorf("%d items were made; want the batch in use and one more", made)
	}
}

func TestLargeItemsEndABatchEarly(t *testing.T) {
	made := 0
	count := func(item *int) error { *item, made = made, made+1; return nil }
	s := ahead.NewBounded(100, count, func(*int) int { return 1 << 19 })
	for want := range 5 {
		if item, err := s.Next(); err != nil || *item != want {
			t.Fatalf("item %d: got %v, %v", want, item, err)
		}
	}
	s.Stop()
	if made != 8 {
		t.Errorf("%d items were made; want four batches of two", made)
	}
}
