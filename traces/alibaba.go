package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var (
	alibaba2018 = alibabaFormat("alibaba-2018", "Alibaba's 2018 batch_task and batch_instance: dependent tasks",
		alibabaYear{tasks: alibaba2018Tasks, instances: alibaba2018Instances, fullMemory: 100, dependent: true})
	alibaba2017 = alibabaFormat("alibaba-2017", "Alibaba's 2017 batch_task and batch_instance: independent tasks",
		alibabaYear{tasks: alibaba2017Tasks, instances: alibaba2017Instances, fullMemory: 1})
)

// AlibabaOptions say how the traces of 2017 and 2018 are replayed.
type AlibabaOptions struct {
	Memory    MiB    `default:"384Gi" min:"1" max:"1Pi" doc:"the memory of the largest machine, of which the files give shares"`
	Durations string `default:"net" oneof:"net,logged" doc:"for a task without rows of batch_instance: net estimates an instance's time, and logged gives each the whole task's"`
}

// An alibabaYear says how the trace of one year is laid out.
type alibabaYear struct {
	tasks, instances alibabaTable
	fullMemory       float64
	dependent        bool // a task's name gives its parents
}

// An alibabaTable is a table, and where it has what. One of instances has only the first four.
type alibabaTable struct {
	schema
	task, job, start, end      int
	count, status, cpu, memory int
}

var alibaba2018Tasks = alibabaTable{
	schema: schema{
		columns: strings.Fields(`task_name instance_num job_name task_type? status start_time end_time
			plan_cpu plan_mem`),
		signature: strings.Fields("task_name instance_num job_name plan_cpu"),
		looks:     func(cells []string) bool { return isAlibabaStatus(cells[4]) && numbersAt(cells, 3, 5, 6) },
	},
	task: 0, count: 1, job: 2, status: 4, start: 5, end: 6, cpu: 7, memory: 8,
}

var alibaba2017Tasks = alibabaTable{
	schema: schema{
		columns: strings.Fields(`create_timestamp|task_create_time modify_timestamp|task_end_time job_id task_id
			instance_num|number_of_instances status plan_cpu|number_of_cpus_requested_per_instance_in_the_task
			plan_mem|normalized_memory_requested_per_instance_in_the_task`),
		looks: func(cells []string) bool { return isAlibabaStatus(cells[5]) && numbersAt(cells, 0, 1, 2, 3, 4) },
	},
	start: 0, end: 1, job: 2, task: 3, count: 4, status: 5, cpu: 6, memory: 7,
}

func isAlibabaStatus(cell string) bool {
	statuses := []string{"terminated", "running", "waiting", "failed", "cancelled", "ready", "interrupted"}
	return slices.Contains(statuses, strings.ToLower(cell))
}

func alibabaFormat(name, doc string, year alibabaYear) Format {
	return Format{
		Name: name, Doc: doc,
		Detect: func(f *input.File) bool { return year.tasks.matches(f) || year.instances.matches(f) },
		Read:   func(r *Reading) error { return readAlibaba(r, year) },
	}
}

// An alibabaRow is a task or, without a count of instances, one try of an instance of the task with that name.
type alibabaRow struct {
	Name          string
	Instances     int
	Start, End    cluster.Time
	Memory, Cores float64
}

// afterTasks orders the instances of a job after its tasks.
const afterTasks = 1

type alibabaTask struct {
	alibabaRow
	at       fault.Place
	tries    []cluster.Time // how long each lasted
	firstTry cluster.Time
}

type alibabaReader struct {
	*Reading
	alibabaYear
	rows      groups[alibabaRow]
	sawTasks  bool
	estimated int // tasks

	// The job that is being gathered.
	first    *member[alibabaRow]
	gathered []*alibabaTask
	byName   map[string]*alibabaTask
}

func readAlibaba(r *Reading, year alibabaYear) error {
	a := &alibabaReader{Reading: r, alibabaYear: year, rows: groups[alibabaRow]{r: r}}
	a.byName = map[string]*alibabaTask{}
	defer a.rows.close()
	if err := r.Each(a.readPart); err != nil {
		return err
	}
	if !a.sawTasks {
		return fault.At(r.first.At(0), "this is Alibaba's batch_instance, which has no requests; give batch_task too")
	}
	r.Notes = append(r.Notes, "Alibaba's memory is a share of workload.alibaba.memory")
	err := a.rows.each(a.gather, func() {
		if len(a.gathered) > 0 {
			a.addJob()
		}
		a.first, a.gathered, a.byName = nil, a.gathered[:0], map[string]*alibabaTask{}
	})
	r.noteCount("tasks whose instances have estimated times, for lack of their rows of batch_instance", a.estimated)
	return err
}

func (a *alibabaReader) readTask(row *row) (skipped string) {
	table := &a.tasks
	if !strings.EqualFold(row.text(table.status), "Terminated") {
		return "status other than Terminated"
	}
	task := alibabaRow{
		Name: row.text(table.task), Instances: int(row.whole(table.count, workload.MaxTasks)),
		Start: row.seconds(table.start), End: row.seconds(table.end),
		Cores:  row.amount(table.cpu, cluster.MaxAmount) / 100,
		Memory: row.amount(table.memory, a.fullMemory) / a.fullMemory * float64(a.Settings.Alibaba.Memory),
	}
	switch {
	case row.blank(table.cpu), row.blank(table.memory),
		!row.bad && (task.Instances == 0 || task.Cores+task.Memory == 0):
		return noRequest
	case row.bad || task.Name == "" || row.blank(table.job):
		return notANumber
	case task.Start <= 0 || task.End < task.Start:
		return "starts before the trace, or ends before it starts"
	}
	a.rows.add(row.text(table.job), 0, row.Place(), task)
	return ""
}

func (a *alibabaReader) gather(m *member[alibabaRow]) {
	switch at := a.rows.place(m); {
	case m.Row.Instances == 0:
		a.gatherInstance(&m.Row, at)
	case a.byName[m.Row.Name] != nil:
		a.Skip(at, "task listed again")
	case len(a.gathered) == workload.MaxStages:
		a.fail(fault.At(at, "job %s has more than %d tasks; split it", fault.Quote(m.Group), workload.MaxStages))
	default:
		task := &alibabaTask{alibabaRow: m.Row, at: at, firstTry: cluster.Never}
		a.first = cmp.Or(a.first, m)
		a.gathered = append(a.gathered, task)
		a.byName[task.Name] = task
	}
}
