package registry

import "testing"

// Find ignores the case, so FIFO would be chosen wherever a scenario says fifo.
func TestANameIsTakenInAnyCase(t *testing.T) {
	build := func(struct{}) (any, error) { return nil, nil }
	Add(Scheduler, "fifo", "", build)
	defer func() {
		delete(entries, Scheduler)
		if recover() == nil {
			t.Error("FIFO was registered beside fifo")
		}
	}()
	Add(Scheduler, "FIFO", "", build)
}
