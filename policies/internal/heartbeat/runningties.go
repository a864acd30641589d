package heartbeat

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

// A merge tries the non-runnable jobs as Hadoop does after a job has left: it takes the list of each leaf that has
// gained a place, and that of the job's user, and merges them by age through a heap. So the heap's layout decides among
// jobs that entered at the same time (Hadoop: MaxRunningAppsEnforcer.updateRunnabilityOnAppRemoval).
type merge struct {
	creation hashorder.Creation
	byLeaf   map[*sim.Queue][]*sim.Job // in order of entering
	byUser   map[string][]*sim.Job     // likewise

	left     backlogKey // of the job that left last
	heap     hashorder.Heap[[]*sim.Job]
	released []*sim.Job // since then; they stay in the lists until the merge is over
}

// TieAsHadoop has jobs that entered at the same time become runnable in Hadoop's order, and not by submission.
func (r *Running) TieAsHadoop(creation hashorder.Creation) {
	r.merge = &merge{creation: creation, byLeaf: map[*sim.Queue][]*sim.Job{}, byUser: map[string][]*sim.Job{}}
	r.merge.heap.Compare = func(a, b []*sim.Job) int { return cmp.Compare(firstEntered(a), firstEntered(b)) }
}

func firstEntered(jobs []*sim.Job) cluster.Time {
	if len(jobs) == 0 {
		return cluster.Never
	}
	return jobs[0].Entered()
}

func (m *merge) add(j *sim.Job) {
	m.byLeaf[j.Queue()] = append(m.byLeaf[j.Queue()], j)
	m.byUser[j.User()] = append(m.byUser[j.User()], j)
}

func (m *merge) remove(j *sim.Job, leaf *sim.Queue) {
	remove(m.byLeaf, leaf, j)
	remove(m.byUser, j.User(), j)
}

// remove moves up the jobs ahead of one, since those are few.
func remove[K comparable](lists map[K][]*sim.Job, key K, j *sim.Job) {
	jobs := lists[key]
	copy(jobs[1:], jobs[:slices.Index(jobs, j)])
	jobs[0] = nil
	lists[key] = jobs[1:]
	if len(jobs) == 1 {
		delete(lists, key)
	}
}

// next returns the first job that may run, of which there must be one.
func (m *merge) next(r *Running) *sim.Job {
	if len(m.released) == 0 {
		m.begin(r)
	}
	for {
		jobs := m.heap.Pop()
		m.heap.Push(jobs[1:])
		if j := jobs[0]; r.exhausted(j) == nil && !slices.Contains(m.released, j) {
			m.released = append(m.released, j)
			return j
		}
	}
}

// begin fills the heap: with the leaves below the highest queue that was at its limit, and then with the user if they
// were. Empty lists have their places too.
func (m *merge) begin(r *Running) {
	var highest *sim.Queue
	for q := m.left.leaf; q != nil; q = q.Parent() {
		if quota := r.queueQuota(q); quota != nil && quota.left == 1 {
			highest = q
		}
	}
	if highest != nil {
		m.gather(r, highest)
	}
	if quota := r.userQuota(m.left.user); quota != nil && quota.left == 1 {
		m.heap.Push(m.byUser[m.left.user])
	}
}

func (m *merge) gather(r *Running, q *sim.Queue) {
	if quota := r.queueQuota(q); quota != nil && quota.left <= 0 {
		return
	}
	if list := m.byLeaf[q]; list != nil || len(q.Children()) == 0 && !q.Spec().Parent {
		m.heap.Push(list)
	}
	for child := range m.creation.Children(q) {
		m.gather(r, child)
	}
}

func (m *merge) end() {
	m.heap.Clear()
	for _, j := range m.released {
		m.remove(j, j.Queue())
	}
	m.released = m.released[:0]
}
