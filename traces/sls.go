package traces

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var sls = Format{
	Name: "sls", Doc: "the JSON traces of Hadoop's Scheduler Load Simulator",
	Detect: hasKey("job.start.ms", "job.tasks", "job.id", "am.type", "num.nodes"), Read: readSLS,
}

// Limits on what a few bytes of an SLS or SYNTH file may turn into.
const (
	maxMadeJobs  = 10_000_000  // by job.count or num_jobs
	maxMadeItems = 200_000_000 // stages, dependencies, listed durations and preferred nodes in those jobs
)

// maxEdges bounds the dependencies between the stages of one job.
const maxEdges = 1_000_000

// The priorities at which the masters of SLS ask, whatever their tasks state. Those of dag and stream use the first.
const (
	slsMapPriority    = 20
	slsReducePriority = 10
)

type slsReader struct {
	*Reading
	hosts          *machineSet
	tasks          []slsTask // of the job, whose type may come after them
	entries        int       // in job.tasks
	numbered       int       // jobs so far
	nodes, racks   int
	repeated       groups[slsRepeat]
	copies, copied float64 // jobs and items that repeated will make
}

// An slsTask is an entry of job.tasks.
type slsTask struct {
	kind, host             string
	count                  int
	size                   cluster.Size
	start, duration, delay cluster.Time
	opportunistic          bool
}

// An slsRepeat is a job with a job.count. Its copies are made once it is known that all of them are within the limits.
type slsRepeat struct {
	Job          workload.Job
	First, Count int
}

func readSLS(r *Reading) error {
	s := &slsReader{Reading: r, hosts: r.newMachineSet(), repeated: groups[slsRepeat]{r: r}}
	defer s.repeated.close()
	err := r.Each(func(f *input.File) error {
		j := f.JSON()
		return j.Each(func() error {
			s.tasks, s.entries = s.tasks[:0], 0
			job, err := r.readObject(j, streams{"job.tasks": r.objects(j, s.readTask)})
			if err != nil {
				return err
			}
			return cmp.Or(fault.In(s.readJob(job), job.At), r.Err())
		})
	})
	if err == nil && s.nodes+s.hosts.nodes > cluster.MaxNodes {
		err = fault.At(r.first.At(0), "num.nodes and the hosts of the tasks are more than %d nodes; give fewer",
			cluster.MaxNodes)
	}
	if err == nil {
		err = s.repeated.each(s.addCopies, func() {})
	}
	if err == nil {
		s.stateCluster()
	}
	return err
}

// readTask follows Hadoop's TaskContainerDefinition.
func (s *slsReader) readTask(o object) {
	s.Rows++
	s.entries++
	const mostDelay = float64(cluster.MaxTime)
	task := slsTask{
		kind:  strings.ToLower(cmp.Or(o.text("container.type"), "map")),
		count: slsCount(o, "count", workload.MaxTasks),
		size: s.hadoopSize(o, "container.", s.Settings.SLS.container(), "host", "type", "priority",
			"start.ms", "end.ms", "duration.ms", "request.delay", "execution.type", "allocation.id"),
		start:         o.millis("container.start.ms"),
		duration:      slsDuration(o),
		delay:         cluster.Time(max(0, o.number("container.request.delay", 0, -mostDelay, mostDelay))),
		opportunistic: opportunistic(o, "container.execution.type"),
	}
	if task.duration <= 0 {
		s.Skip(o.At, "task without a duration above 0")
		return
	}
	task.host = s.hosts.host(o.At, o.text("container.host"))
	s.tasks = append(s.tasks, task)
}

// slsCount returns a number of copies. Hadoop takes any below 1 as 1.
func slsCount(o object, key string, most int) int {
	if count, _ := input.Finite(o.text(key)); count < 0 {
		return 1
	}
	return max(1, o.whole(key, 1, 0, most))
}

func slsDuration(task object) cluster.Time {
	for _, key := range [...]string{"container.duration.ms", "duration.ms"} {
		if duration := task.millis(key); duration >= 0 {
			return duration
		}
	}
	if start := task.millis("container.start.ms"); start >= 0 {
		return task.millis("container.end.ms") - start
	}
	return 0
}

func opportunistic(o object, key string) bool {
	execution := strings.ToUpper(o.text(key))
	if execution != "" && execution != "GUARANTEED" && execution != "OPPORTUNISTIC" {
		o.refuse(key, "GUARANTEED or OPPORTUNISTIC")
	}
	return execution == "OPPORTUNISTIC"
}

func (s *slsReader) readJob(o object) error {
	if o.has("num.nodes") {
		s.nodes, s.racks = o.whole("num.nodes", 0, 1, cluster.MaxNodes), o.whole("num.racks", 1, 1, cluster.MaxNodes)
	} else if s.entries == 0 {
		s.Rows++
		s.Skip(o.At, "job without tasks")
	}
	if len(s.tasks) == 0 {
		return nil
	}
	job := workload.Job{
		ID: cmp.Or(o.text("job.id"), strconv.Itoa(s.numbered)), Submit: o.millis("job.start.ms"),
		Queue: hadoopQueue(o.text("job.queue.name")), User: o.text("job.user"), Master: new(workload.Master),
	}
	if job.Submit < 0 {
		o.refuse("job.start.ms", "the submit time in milliseconds")
	}
	job.Master.Size = s.hadoopSize(o, "am.", s.Settings.SLS.master(), "type")
	job.Master.Label = o.text("job.label.expression")
	var err error
	job.Stages, err = s.stages(o, &job)
	if err != nil {
		return err
	}
	first, count := s.numbered, slsCount(o, "job.count", maxMadeJobs)
	s.numbered += count
	if count > 1 {
		return s.repeat(slsRepeat{job, first, count}, o.At)
	}
	job.Logged = s.log(job.Submit, o.millis("job.end.ms"))
	s.AddRanked(&job, o.At, int64(first))
	return nil
}

// log returns what a job that was made from a history, as by rumen2sls, says of that. A job that was written by hand
// has no times on its tasks, and its end means nothing.
func (s *slsReader) log(submit, end cluster.Time) workload.Log {
	start := slices.MinFunc(s.tasks, func(a, b slsTask) int { return cmp.Compare(a.start, b.start) }).start
	if start < 0 || end <= submit {
		return workload.Log{}
	}
	return workload.NewLog(submit, start, end, "")
}

// stages returns the stages of the tasks that were read, as the job's type of master would run them.
func (s *slsReader) stages(o object, job *workload.Job) ([]workload.Stage, error) {
	key := "am.type"
	if !o.has(key) {
		key = "yarn.sls.am.type"
	}
	master, span := slsMaster(o, key), o.millis("job.end.ms")-job.Submit
	var set stageSet
	for _, task := range s.tasks {
		stage := workload.Stage{Count: task.count, Priority: slsMapPriority, Opportunistic: task.opportunistic}
		stage.Size, stage.Label, stage.Duration.Each = task.size, job.Master.Label, task.duration
		switch {
		case master == "mapreduce":
			stage.Kind = task.kind
		case master == "dag":
			stage.Delay = task.delay
		case span > 0: // the master of a stream replaces each container until the job's time is up
			stage.Duration.Each, stage.Lifetime = span, workload.FromSubmit
		}
		set.add(stage, task.host)
	}
	if master == "mapreduce" {
		return mapsThenReduces(set.take())
	}
	return set.take(), nil
}

// mapsThenReduces names the stages after their kinds, and makes every reduce wait for all maps, as the MapReduce master
// of the Scheduler Load Simulator does. That also asks at priorities of its own (Hadoop: MRAMSimulator).
func mapsThenReduces(stages []workload.Stage) ([]workload.Stage, error) {
	var maps, reduces []workload.Stage
	var mapNames []string
	for _, stage := range stages {
		switch stage.Kind {
		case "map":
			stage.Name, stage.Priority = numbered("map", len(maps)), slsMapPriority
			maps, mapNames = append(maps, stage), append(mapNames, stage.Name)
		case "reduce":
			stage.Name, stage.Priority = numbered("reduce", len(reduces)), slsReducePriority
			reduces = append(reduces, stage)
		default:
			return nil, fault.New("a task of this MapReduce job has the type %s; "+
				"give map or reduce, or another type of job", fault.Quote(stage.Kind))
		}
	}
	if len(maps)*len(reduces) > maxEdges {
		return nil, fault.New("%d kinds of reduce wait for %d kinds of map, which is more than %d dependencies; "+
			"give the tasks fewer sizes", len(reduces), len(maps), maxEdges)
	}
	for i := range reduces {
		reduces[i].After = mapNames
	}
	return append(maps, reduces...), nil
}

// slsMaster returns the type of master that a key names.
func slsMaster(o object, key string) string {
	master := strings.ToLower(cmp.Or(o.text(key), "mapreduce"))
	if !slices.Contains([]string{"mapreduce", "dag", "stream"}, master) {
		o.refuse(key, "mapreduce, dag or stream")
	}
	return master
}

func (s *slsReader) repeat(repeat slsRepeat, at fault.Place) error {
	s.copies += float64(repeat.Count)
	for _, stage := range repeat.Job.Stages {
		s.copied += float64(repeat.Count) * float64(
			1+len(stage.After)+len(stage.Duration.List)+len(stage.Nodes)+len(stage.Places))
	}
	if s.copies > maxMadeJobs || s.copied > maxMadeItems {
		return fault.New("job.count asks for %.0f jobs with %.0f stages and listed tasks so far, "+
			"and the most is %d with %d; lower it, or use workload.generate",
			s.copies, s.copied, maxMadeJobs, maxMadeItems)
	}
	s.repeated.add("", 0, at, repeat)
	return repeat.Job.Check()
}

func (s *slsReader) addCopies(m *member[slsRepeat]) {
	for number := m.Row.First; number < m.Row.First+m.Row.Count && s.Err() == nil; number++ {
		m.Row.Job.ID = strconv.Itoa(number)
		s.AddRanked(&m.Row.Job, s.repeated.place(m), int64(number))
	}
}

// stateCluster gives the nodes that the trace counts, and the hosts that it names.
func (s *slsReader) stateCluster() {
	at, like := s.first.At(0), cluster.NodeGroup{Size: s.Settings.SLS.node()}
	switch {
	case s.nodes == 0:
		s.stateHosts(s.hosts, like)
	case s.hosts.nodes == 0:
		s.hosts.asCluster().add(at, cluster.NodeGroup{Count: s.nodes, Racks: s.racks, Size: like.Size})
	default:
		for i := range s.nodes {
			s.hosts.host(at, fmt.Sprintf("/rack%d/node%d", i%s.racks, i))
		}
		s.hosts.resize(like).asCluster()
	}
}
