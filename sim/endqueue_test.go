package sim

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/planstep/planstep/cluster"
)

// TestEndQueueAgreesWithASortedList keeps the same containers in a slice, by end and then by when that was set.
func TestEndQueueAgreesWithASortedList(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		var queue endQueue
		var plain []*Container
		// few make long chains, and many make the table of recent ends miss
		times := 1 + random.IntN(1+random.IntN(3000))
		for step := range 3000 {
			switch c, action, i := new(Container), random.IntN(10), random.IntN(len(plain)+1); {
			case action < 5 || i == len(plain):
				end := cluster.Time(random.IntN(times))
				queue.add(c, end)
				i, _ = slices.BinarySearchFunc(plain, end+1, func(c *Container, end cluster.Time) int {
					return int(c.end() - end)
				})
				plain = slices.Insert(plain, i, c)
			case action == 5:
				queue.insertAfter(plain[i], c)
				plain = slices.Insert(plain, i+1, c)
			default:
				i *= action % 2
				queue.remove(plain[i])
				plain = slices.Delete(plain, i, i+1)
			}
			if len(plain) == 0 {
				if queue.next() != cluster.Never {
					t.Fatalf("seed %d, step %d: the queue is not empty", seed, step)
				}
			} else if b := queue.peek(); b.containers[b.from] != plain[0] || queue.next() != plain[0].end() {
				t.Fatalf("seed %d, step %d: another container comes first", seed, step)
			}
		}
	}
}
