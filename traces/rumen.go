package traces

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var rumen = Format{
	Name: "rumen", Doc: "MapReduce job histories as Hadoop's Rumen writes them",
	Detect: hasKey("mapTasks", "reduceTasks", "totalMaps", "computonsPerMapInputByte"), Read: readRumen,
}

var rumenTopology = Format{
	Name: "rumen-topology", Doc: "Rumen's tree of racks and hosts", Machines: true,
	Detect: hasKey("children"), Read: readRumenTopology,
}

// RumenOptions say how a MapReduce job's history is replayed.
type RumenOptions struct {
	Overlap bool `default:"true" doc:"reduces start at the job's slow start, and idle until the last map ends; false starts them then"`
}

var (
	rumenPriorities = map[string]int{"VERY_LOW": -2, "LOW": -1, "HIGH": 1, "VERY_HIGH": 2}
	rumenAttributes = []string{"job_name", "job_type"}
)

// rumenPhases are the types of task, in the order in which a job runs them.
var rumenPhases = []string{"setup", "map", "reduce", "cleanup"}

// longestInitialization bounds the time from submit to launch of a job that did not queue. Hadoop 1's Capacity
// Scheduler picks a job at one poll and initializes it at the next, each every 5 s (JobInitializationPoller). Of a
// longer time no part is replayed, since it may all have been a wait for room.
const longestInitialization = 10 * cluster.Second

type rumenReader struct {
	*Reading
	hosts   *machineSet
	node    rumenNode
	tasks   []rumenTask // of the job, whose properties may come after them
	entries int         // its tasks, with those that never ran

	retried, lengthened, shortened int // tasks whose time is not that of one successful attempt
}

func readRumen(r *Reading) error {
	s := &rumenReader{Reading: r, hosts: r.newMachineSet()}
	err := r.Each(func(f *input.File) error {
		j := f.JSON()
		tasks := streams{
			"mapTasks":    r.objects(j, func(task object) { s.readTask("map", task) }),
			"reduceTasks": r.objects(j, func(task object) { s.readTask("reduce", task) }),
			"otherTasks":  r.objects(j, func(task object) { s.readTask(strings.ToLower(task.text("taskType")), task) }),
		}
		return j.Each(func() error {
			s.tasks, s.entries = s.tasks[:0], 0
			job, err := r.readObject(j, tasks)
			if err != nil {
				return err
			}
			s.readJob(job)
			return r.Err()
		})
	})
	r.noteCount("tasks with failed or killed attempts, which are replayed too", s.retried)
	r.noteCount("tasks that last as long as the JobTracker kept their slots, not just for their attempts", s.lengthened)
	r.noteCount("reduces whose time before the last map ended is not counted as work", s.shortened)
	r.stateHosts(s.hosts, s.node.group(&r.Settings.SLS))
	return err
}

func (s *rumenReader) readTask(phase string, o object) {
	s.Rows++
	s.entries++
	task := rumenTask{at: o.At, phase: phase, interval: rumenInterval(o)}
	for _, attempt := range o.children("attempts") {
		s.hosts.host(attempt.At, attempt.text("hostName"))
		if ran := rumenInterval(attempt); ran.known() {
			succeeded := strings.EqualFold(attempt.text("result"), "SUCCESS")
			task.attempts = append(task.attempts, rumenAttempt{ran, succeeded})
		}
	}
	for _, location := range o.children("preferredLocations") {
		var layers []string
		for _, layer := range location.list("layers", conf.Scalar) {
			layers = append(layers, layer.Text)
		}
		task.nodes = append(task.nodes, s.hosts.host(location.At, strings.Join(layers, "/")))
	}
	switch {
	case !slices.Contains(rumenPhases, phase):
		s.Skip(o.At, "task of an unknown type")
	case len(task.attempts) == 0:
		s.Skip(o.At, "task without an attempt that has a start and an end")
	default:
		s.tasks = append(s.tasks, task)
	}
}

// rumenInterval returns the times of a task or an attempt. One that was killed before it ran may have the start 0.
func rumenInterval(o object) interval {
	const year = 365 * 24 * cluster.Hour
	ran := interval{o.millis("startTime"), o.millis("finishTime")}
	if ran.start == 0 && ran.end > year {
		ran.start = -1
	}
	return ran
}

func (s *rumenReader) readJob(o object) {
	submit := o.millis("submitTime")
	switch {
	case s.entries == 0:
		s.Rows++
		s.Skip(o.At, "job without tasks")
	case submit < 0:
		s.skipTasks("task of a job without a submit time")
	case !s.has("map") && !s.has("reduce"):
		s.skipTasks("task of a job that ran no map or reduce")
	default:
		s.addJob(o, submit)
	}
}

func (s *rumenReader) skipTasks(reason string) {
	for _, task := range s.tasks {
		s.Skip(task.at, reason)
	}
}

func (s *rumenReader) has(phase string) bool {
	return slices.ContainsFunc(s.tasks, func(task rumenTask) bool { return task.phase == phase })
}

func (s *rumenReader) addJob(o object, submit cluster.Time) {
	job := workload.Job{
		ID: o.text("jobID"), Submit: submit, Queue: hadoopQueue(o.text("queue")), User: o.text("user"),
		Priority:   rumenPriorities[strings.ToUpper(o.text("priority"))],
		Attributes: workload.NewAttributes(rumenAttributes, []string{o.text("jobName"), o.text("jobtype")}),
	}
	jobTracker := s.has("setup") || s.has("cleanup") // under YARN the master does that work
	ran := s.alignTasks(jobTracker)
	config := rumenConfigOf(o)
	job.Stages = s.stages(config)
	launch, end := o.millis("launchTime"), o.millis("finishTime")
	if launch > submit && launch-submit <= longestInitialization {
		job.Stages[0].Delay = launch - submit
	}
	if size := config.masterSize(); size != nil {
		job.Master = &workload.Master{Linger: max(0, end-ran.end)}
		job.Master.Size = size
		ran.start = launch
	}
	job.Logged = workload.NewLog(submit, ran.start, end, logState(o.text("outcome")))
	s.node.learn(config, &job, jobTracker)
	s.Add(&job, o.At)
}

// alignTasks puts all attempts on the job's clock, and returns the time from the first start to the last end.
func (s *rumenReader) alignTasks(jobTracker bool) interval {
	var latency cluster.Time
	if jobTracker {
		latency = medianLatency(s.tasks)
	}
	ran := interval{start: cluster.Never}
	for i := range s.tasks {
		task := &s.tasks[i]
		if jobTracker && task.known() {
			task.addLatency(latency)
			s.lengthened++
		}
		task.align()
		ran = interval{min(ran.start, task.start), max(ran.end, task.end)}
	}
	return ran
}

// stages returns a stage for each phase that the job has, each after those before it.
func (s *rumenReader) stages(config rumenConfig) []workload.Stage {
	var stages []workload.Stage
	var before []string
	var mapsEnd cluster.Time
	for priority, phase := range rumenPhases {
		// Maps come before reduces, or idle reduces could fill the cluster. A real master prevents that by preempting
		// its own reduces (Hadoop: RMContainerAllocator.preemptReducesIfNeeded).
		like := workload.Stage{Name: phase, After: before, Count: 1, Priority: priority, Kind: "map"}
		var from cluster.Time
		if phase == "reduce" {
			like.Kind, from = "reduce", mapsEnd
			if s.Settings.Rumen.Overlap && s.has("map") {
				like.SlowStart = new(config.slowStart())
			}
		}
		like.Size = config.sizes[like.Kind]
		var set stageSet
		for i := range s.tasks {
			if task := &s.tasks[i]; task.phase == phase {
				s.addTask(&set, like, task, from)
				if phase == "map" {
					mapsEnd = max(mapsEnd, task.end)
				}
			}
		}
		if made := set.take(); made != nil {
			stages = append(stages, made...)
			before = []string{phase}
		}
	}
	return stages
}

// addTask adds the containers that do a task's work from the given time on.
func (s *rumenReader) addTask(set *stageSet, like workload.Stage, task *rumenTask, from cluster.Time) {
	if len(task.attempts) > 1 || !task.attempts[0].succeeded {
		s.retried++
	}
	if task.start < from {
		s.shortened++
	}
	for _, duration := range task.containers(from) {
		like.Duration.Each = duration
		set.add(like, task.nodes...)
	}
}

func readRumenTopology(r *Reading) error {
	nodes := r.newMachineSet().asCluster()
	return r.eachObject(func(root object) {
		for _, rack := range root.children("children") {
			for _, host := range rack.children("children") {
				r.Rows++
				node := cluster.NodeGroup{Name: unescape(host.text("name")), Rack: unescape(rack.text("name"))}
				node.Size = r.Settings.SLS.node()
				skipped := nodes.add(host.At, node)
				if skipped != "" {
					r.Skip(host.At, skipped)
				}
			}
		}
	})
}
