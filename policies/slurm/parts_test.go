package slurm

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/planstep/planstep/internal/bitset"
)

// A plainTimeline is a timeline that caches nothing, with a bit for each of a few nodes.
type plainTimeline struct {
	slots []plainSlot
	count int
}

type plainSlot struct {
	begin, end int64
	open       uint64
}

func (t *plainTimeline) cut(second int64) int {
	for i, s := range t.slots {
		if s.end > second {
			t.slots = slices.Replace(t.slots, i, i+1,
				plainSlot{s.begin, second, s.open}, plainSlot{second, s.end, s.open})
			t.count++
		}
		if s.end >= second {
			return i
		}
	}
	return len(t.slots) - 1
}

func (t *plainTimeline) book(nodes uint64, from, to int64) {
	before := t.cut(from)
	last := t.cut(max(to, from+1))
	for i := before + 1; i <= last; i++ {
		t.slots[i].open &^= nodes
	}
	for i := max(before-1, 0); i <= last && i+1 < len(t.slots); i++ {
		if t.slots[i].open == t.slots[i+1].open {
			t.slots[i].end = t.slots[i+1].end
			t.slots = slices.Delete(t.slots, i+1, i+2)
			break
		}
	}
}

func (t *plainTimeline) scan(nodes uint64, from, to int64) (left uint64, later int64) {
	left = nodes
	for i, s := range t.slots {
		if s.end <= from {
			continue
		}
		if later == 0 && i+1 < len(t.slots) && nodes&t.slots[i+1].open&^(left&s.open) != 0 {
			later = s.end
		}
		if s.begin > to {
			break
		}
		left &= s.open
	}
	return left, later
}

func TestTimelineAgreesWithAPlainOne(t *testing.T) {
	const all, end = 1<<12 - 1, 40
	r := rand.New(rand.NewPCG(1, 1))
	fast := timeline{resolution: 1}
	for range 300 {
		fast.reset(1, end, bitset.Set{all})
		plain := plainTimeline{[]plainSlot{{1, end, all}}, 1}
		for range 25 {
			nodes, from := 1<<r.IntN(12)|r.Uint64()&r.Uint64()&r.Uint64()&all, 1+r.Int64N(end)
			to := from + r.Int64N(end/2)
			fast.book(bitset.Sparse{{Bits: nodes}}, from, to)
			plain.book(nodes, from, to)
			nodes, from = r.Uint64()&all, 1+r.Int64N(end)
			to = from + r.Int64N(end)
			left := bitset.Set{0}
			later, same := fast.scan(bitset.Set{nodes}, left, from, to)
			to = []int64{to, max(same.from, from), same.to - 1}[r.IntN(3)]
			wantLeft, wantLater := plain.scan(nodes, from, to)
			if left[0] != wantLeft || later != wantLater || fast.count != plain.count {
				t.Fatalf("the scan of %b from %d to %d in %v gives %b and %d with %d slots made, want %b, %d and %d",
					nodes, from, to, plain.slots, left[0], later, fast.count, wantLeft, wantLater, plain.count)
			}
		}
	}
}

func TestEntriesAreInOrderHoweverFarPassesHaveCome(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for size := range 100 {
		var s Scheduler
		var want []entry
		for _, number := range r.Perm(size) {
			j := &job{phase: pending}
			j.Number = number
			for at := range 1 + r.IntN(2) {
				e := j.entry(at, r.Int32N(3), float64(r.IntN(4)))
				s.entries.add(e)
				want = append(want, e)
			}
			if r.IntN(3) == 0 {
				s.sortMore()
			}
		}
		slices.SortFunc(want, func(a, b entry) int {
			return cmp.Or(cmp.Compare(b.tier, a.tier), cmp.Compare(a.key, b.key), a.number-b.number, cmp.Compare(a.at, b.at))
		})
		for i := range want {
			if got := s.entryAt(i); got == nil || *got != want[i] {
				t.Fatalf("entry %d of %d is %v, want %v", i, len(want), got, want[i])
			}
		}
		if extra := s.entryAt(len(want)); extra != nil {
			t.Fatalf("%v follows the last entry", extra)
		}
	}
}

func TestNodesAreInOrderOfNameAndNumber(t *testing.T) {
	want := []string{"big2", "n", "n9", "n10", "r1n2", "r1n10", "r2n1"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, compareNames)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCommandLines(t *testing.T) {
	for _, c := range []struct {
		line, leftOut string
		want          flags
	}{
		{"sbatch job.sh --exclusive", "", flags{}},
		{"/usr/bin/sbatch -p main --time 10 --exclusive -C 'a&b' job.sh", "", flags{exclusive: true, constraint: "a&b"}},
		{"sbatch -a1-99%4 --nice --no-requeue x", "", flags{throttle: 4, nice: 100, noRequeue: true}},
		{"sbatch -d afterok:1:2,afterany:3_1 x", "", flags{after: []condition{{"1", true}, {"2", true}, {"3_1", false}}}},
		{"sbatch --gres=gpu:a100:2,tmp:1 --mem-per-cpu=2G x", "", flags{gpuType: "a100", memPerCPU: true}},
		{"sbatch --gres gpu:2 --wrap it's", "", flags{}},
		{"sbatch --depend=afterok:1 --mem 2G --time=5 --no-req x", "", flags{after: []condition{{"1", true}}, noRequeue: true}},
		{"sbatch --reserv=r x", "--reservation=r", flags{}},
		{"srun --unbuffered -l --exclusive x", "", flags{exclusive: true}},
		{"sbatch --wrap=ls -C a -d b -d afterany:1 -p c --exclusive", "", flags{after: []condition{{"1", false}}, exclusive: true}},
		{"sbatch --dependency=singleton x", "--dependency=singleton", flags{}},
		{"sbatch -w n1 --begin=now+1hour x", "--nodelist=n1", flags{begin: "now+1hour"}},
	} {
		var got flags
		if leftOut := got.read(c.line); leftOut != c.leftOut || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v without %q, want %+v without %q", c.line, got, leftOut, c.want, c.leftOut)
		}
	}
}

func TestBeginCountsFromTheLoggedSubmission(t *testing.T) {
	for begin, want := range map[string]int64{"2024-01-01T00:10:00": 540, "now+2minutes": 120, "now+30": 30, "now": 0} {
		if got, known := delayOf(begin, "2024-01-01T00:01:00", 5); got != want || !known {
			t.Errorf("%s: got %d (%t), want %d", begin, got, known, want)
		}
	}
	if _, known := delayOf("teatime", "", 0); known {
		t.Error("teatime was read")
	}
}

func TestOnlySlurmsIDsNameArrays(t *testing.T) {
	for id, want := range map[string]string{"12_3": "12", "12": "", "job_3": "", "12_a": "", "1_2_3": "", "_3": ""} {
		if got := arrayOf(id); got != want {
			t.Errorf("%s is a task of %q, want %q", id, got, want)
		}
	}
}

func TestConstraints(t *testing.T) {
	for constraint, want := range map[string]bool{"": true, "a": true, "a&b": true, "a&c": false, "c|b": true, "a|c&c": false} {
		if got := meets([]string{"a", "b"}, constraint); got != want {
			t.Errorf("a node with a and b meets %q: %t, want %t", constraint, got, want)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add("sbatch -a1-9%2 -C a&b|c --begin=now+1hour -d afterok:1:2 --gres=gpu:a:1 x")
	f.Fuzz(func(t *testing.T, line string) {
		var got flags
		got.read(line)
		meets(nil, got.constraint)
		if delay, _ := delayOf(got.begin, "", 0); delay >= never/2 {
			t.Errorf("%q begins after %d s", got.begin, delay)
		}
	})
}
