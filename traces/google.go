package traces

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var google2011 = Format{
	Name: "google-2011", Doc: "task_events of Google's 2011 trace",
	Detect: func(f *input.File) bool { return googleTaskEvents.matches(f) || googleJobEvents.matches(f) },
	Read:   readGoogle,
}

// GoogleOptions say how Google's events become jobs and nodes.
type GoogleOptions struct {
	Memory     MiB     `default:"256Gi" min:"1" max:"1Pi" doc:"the memory of the largest machine, which the files call 1"`
	Vcores     float64 `default:"64" min:"1" max:"1000000" doc:"the cores of the largest machine, which the files call 1"`
	Overcommit float64 `default:"1.5" min:"1" max:"100" doc:"how many times its capacity a machine of Google's list offers to the tasks of Google's trace"`
	Cut        string  `default:"clip" oneof:"clip,skip" doc:"what becomes of a run that began before the first event or had not ended by the last"`
	Evicted    string  `default:"keep" oneof:"keep,skip" doc:"what becomes of a run that Google's scheduler evicted"`
}

func (o *GoogleOptions) size(cpu, memory float64) cluster.Size {
	return sizeOf(memory*float64(o.Memory), cpu*o.Vcores, 0)
}

var googleTaskEvents = schema{
	columns: strings.Fields(`time|timestamp missing_info? job_id task_index machine_id? event_type user|user_name
		scheduling_class? priority cpu_request memory_request disk_space_request? different_machines_restriction?`),
	looks: func(cells []string) bool {
		return numbersAt(cells, 0, 2, 3, 8) && (cells[1] == "" || isCode(cells[1])) &&
			isCode(cells[5]) && !input.IsNumber(cells[6])
	},
}

var googleJobEvents = schema{
	columns: strings.Fields(`time|timestamp missing_info job_id event_type user|user_name scheduling_class job_name
		logical_job_name`),
	looks: func(cells []string) bool {
		return numbersAt(cells, 0, 2, 5) && (cells[1] == "" || isCode(cells[1])) &&
			isCode(cells[3]) && !input.IsNumber(cells[4]) && !input.IsNumber(cells[7])
	},
}

// The events of a task. Those from eviction to loss end a run.
const (
	googleSchedule = 1
	googleEvict    = 2
	googleLost     = 6
	googleLastType = 8
)

// googleStates are what the events that end a run say of how it ended.
var googleStates = [googleLastType + 1]string{
	googleEvict: "evicted", workload.LogFailed, workload.LogCompleted, workload.LogCancelled, "lost",
}

var googleAttributes = []string{"scheduling_class"}

// googleOpening is when the trace's window opens. What happened earlier has the time 0.
const googleOpening = 600 * cluster.Second

type googleEvent struct {
	Task, Type, Priority int64
	Time                 cluster.Time // Never after the window
	User, Class          string
	CPU, Memory          float64
}

type googleReader struct {
	*Reading
	events groups[googleEvent]
	last   cluster.Time // of any event within the window

	first  *member[googleEvent] // of the job
	task   []*member[googleEvent]
	submit cluster.Time
	start  cluster.Time // of its first run
	ending googleEvent  // of its last
	tasks  []googleTask
}

// A googleTask is the runs of one task that have one size.
type googleTask struct {
	submit, work cluster.Time
	cpu, memory  float64
}

func readGoogle(r *Reading) error {
	g := &googleReader{Reading: r, events: groups[googleEvent]{r: r}}
	defer g.events.close()
	r.Notes = append(r.Notes, "Google's sizes are shares of workload.google.memory and .vcores")
	err := r.Each(func(f *input.File) error {
		if googleJobEvents.matches(f) {
			return fault.At(f.At(0), "this is Google's job_events table, which has no tasks, sizes or run times; "+
				"give the files of task_events")
		}
		return googleTaskEvents.readPart(r, f, g.readRow)
	})
	if err != nil {
		return err
	}
	return g.events.each(g.gather, g.addJob)
}

// googleTime reads microseconds.
func googleTime(micros float64) cluster.Time {
	if micros > 1000*float64(cluster.MaxTime) {
		return cluster.Never
	}
	return cluster.Time(math.Round(micros / 1000))
}

func (g *googleReader) readRow(row *row) (skipped string) {
	const time, job, task, kind, user, class, priority, cpu, memory = 0, 2, 3, 5, 6, 7, 8, 9, 10
	event := googleEvent{Time: googleTime(row.within(time, 0, math.MaxInt64))}
	event.Task, event.Type = row.whole(task, math.MaxInt32), row.whole(kind, googleLastType)
	id := row.whole(job, 1<<53)
	if event.Type == googleSchedule {
		event.User, event.Class, event.Priority = row.text(user), row.text(class), row.whole(priority, math.MaxInt32)
		event.CPU, event.Memory = row.amount(cpu, 1), row.amount(memory, 1)
	}
	if row.bad {
		return notANumber
	}
	if event.Time != cluster.Never {
		g.last = max(g.last, event.Time)
	}
	if event.Type <= googleLost {
		g.events.add(strconv.FormatInt(id, 10), event.Task, row.Place(), event)
	}
	return ""
}

func (g *googleReader) gather(event *member[googleEvent]) {
	const mostEvents = 1_000_000
	if len(g.task) > 0 && g.task[0].Row.Task != event.Row.Task {
		g.addTask()
	}
	g.task = append(g.task, event)
	if len(g.task) > mostEvents {
		g.fail(fault.At(g.events.place(event), "one task has more than %d events; check the file and its format",
			mostEvents))
	}
}

// addTask pairs the events of a task into runs.
func (g *googleReader) addTask() {
	events := g.task
	g.task = g.task[:0]
	// Parts may come in any order.
	slices.SortStableFunc(events, func(a, b *member[googleEvent]) int { return cmp.Compare(a.Row.Time, b.Row.Time) })
	submit, first := g.clip(events[0].Row.Time), len(g.tasks)
	var running *member[googleEvent]
	ran := false
	for _, event := range events {
		switch {
		case event.Row.Type == googleSchedule:
			if running != nil {
				g.Skip(g.events.place(running), "run whose end is not logged")
			}
			running, ran = event, true
		case event.Row.Type >= googleEvict && running != nil:
			g.addRun(running, event.Row, submit, first)
			running = nil
		}
	}
	if running != nil {
		g.addRun(running, googleEvent{Time: cluster.Never}, submit, first)
	}
	if !ran {
		g.Skip(g.events.place(events[0]), neverRan)
	}
}

// clip moves a time into the window.
func (g *googleReader) clip(time cluster.Time) cluster.Time {
	if time == 0 && g.last >= googleOpening {
		return googleOpening
	}
	return min(time, g.last)
}

// addRun adds a run to its task, which starts at the given index of g.tasks.
func (g *googleReader) addRun(start *member[googleEvent], end googleEvent, submit cluster.Time, first int) {
	at, options, run := g.events.place(start), &g.Settings.Google, &start.Row
	cut := run.Time == 0 || end.Time == cluster.Never
	switch {
	case run.CPU+run.Memory == 0:
		g.Skip(at, noRequest)
		return
	case end.Type == googleEvict && options.Evicted == "skip":
		g.Skip(at, "evicted run")
		return
	case cut && options.Cut == "skip":
		g.Skip(at, "run cut by the window")
		return
	case cut:
		g.Repair(at, "run clipped to the window")
	}
	if g.first == nil {
		g.first = start
		g.submit, g.start, g.ending = submit, cluster.Never, end
	}
	g.submit, g.start = min(g.submit, submit), min(g.start, g.clip(run.Time))
	if end.Time > g.ending.Time {
		g.ending = end
	}
	work := max(0, g.clip(end.Time)-g.clip(run.Time))
	if last := len(g.tasks) - 1; last >= first && g.tasks[last].cpu == run.CPU && g.tasks[last].memory == run.Memory {
		g.Repair(at, "rerun joined to its task")
		g.tasks[last].work += work
		return
	} else if last >= first { // it has another size, so it cannot join; it must not run beside the earlier ones either
		submit = g.clip(run.Time)
	}
	g.tasks = append(g.tasks, googleTask{submit, work, run.CPU, run.Memory})
}

func (g *googleReader) addJob() {
	g.addTask()
	first, tasks := g.first, g.tasks
	g.first, g.tasks = nil, g.tasks[:0]
	if first == nil {
		return
	}
	var set stageSet
	for _, task := range tasks {
		stage := workload.Stage{Count: 1, Delay: (task.submit - g.submit).Down(cluster.Minute)}
		stage.Size, stage.Duration.Each = g.Settings.Google.size(task.cpu, task.memory), task.work
		set.add(stage)
	}
	job := workload.Job{
		ID: first.Group, Submit: g.submit, User: first.Row.User, Stages: set.take(),
		Priority: int(first.Row.Priority), Queue: googleBand(first.Row.Priority),
		Logged:     workload.NewLog(g.submit, g.start, g.ending.Time, googleStates[g.ending.Type]),
		Attributes: workload.NewAttributes(googleAttributes, []string{first.Row.Class}),
	}
	if g.ending.Time == cluster.Never {
		job.Logged = workload.NewLog(g.submit, g.start, -1, logRunning)
	}
	g.AddRanked(&job, g.events.place(first), first.Rank)
}

// googleBand returns the queue of a priority.
func googleBand(priority int64) string {
	switch {
	case priority >= 9:
		return "production"
	case priority >= 2:
		return "batch"
	}
	return "free"
}
