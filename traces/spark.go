package traces

import (
	"cmp"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var spark = Format{
	Name: "spark", Doc: "Spark's event logs: a file, a rolling folder, or a history server's folder of those",
	Detect: hasKey("Event"), Read: readSpark,
}

var sparkAttributes = []string{"job_name", "spark_version"}

// sparkKeys are the members of events that are read, at any depth. True marks an object of which only those are.
var sparkKeys = map[string]bool{
	"Event": false, "Timestamp": false, "Spark Version": false, "Rollover Number": false, "Spark Properties": false,
	"App ID": false, "App Attempt ID": false, "App Name": false, "User": false, "ExitCode": false,
	"Executor ID": false, "Executor Info": true, "Total Cores": false, "Resource Profile Id": false,
	"Stage IDs": false, "Stage Info": true, "Stage ID": false, "Stage Attempt ID": false, "Parent IDs": false,
	"Submission Time": false, "Completion Time": false,
	"Task Info": true, "Index": false, "Launch Time": false, "Finish Time": false, "Speculative": false,
}

type sparkReader struct {
	*Reading
	log  *sparkLog
	seen map[string]bool // the ids of the jobs so far

	retried       int            // attempts at tasks beyond the first
	lateExecutors int            // applications whose first one took more than longestStartup
	unmodeled     map[string]int // by setting, the applications that have it
}

// A sparkLog is what the events of one attempt at an application tell. They may come in any order, as the files of a
// rolling log do.
type sparkLog struct {
	name  string // which its files share
	at    fault.Place
	parts []int // the numbers of its files from 0, if they have any

	id, title, user, version, state string
	start, end, last                cluster.Time // -1 until known; last is of the latest event
	properties                      object
	otherProfiles                   bool

	executors []sparkExecutorChange
	cores     int // the most of any executor
	stages    map[sparkStageKey]*sparkStage
	jobStarts map[int][]cluster.Time // by stage id, those of the Spark jobs that list it
}

type sparkExecutorChange struct {
	time  cluster.Time
	id    string
	added bool
}

func readSpark(r *Reading) error {
	s := &sparkReader{Reading: r, seen: map[string]bool{}, unmodeled: map[string]int{}}
	if err := r.Each(s.readFile); err != nil {
		return err
	}
	s.addLog()
	r.noteCount("attempts at tasks that failed, were killed or were speculative, which are replayed too", s.retried)
	r.noteCount("applications whose first executor took over a minute, of which the rest counts as a wait for room",
		s.lateExecutors)
	for _, setting := range unmodeledInSpark {
		r.noteCount("applications with "+setting+", which the replay leaves out", s.unmodeled[setting])
	}
	return nil
}

func (s *sparkReader) readFile(f *input.File) error {
	name, part := sparkLogOf(f.Name)
	if s.log == nil || s.log.name != name {
		s.addLog()
		s.log = &sparkLog{
			name: name, at: f.At(1), start: -1, end: -1, last: -1, properties: object{&conf.Node{}, s.Reading},
			stages: map[sparkStageKey]*sparkStage{}, jobStarts: map[int][]cluster.Time{},
		}
	}
	if part >= 0 {
		s.log.parts = append(s.log.parts, part)
	}
	j := f.JSONWithRepeatedKeys()
	err := j.Each(func() error {
		s.Rows++
		event, err := s.readMembers(j)
		if err == nil {
			s.log.take(event)
		}
		return cmp.Or(err, s.Err())
	})
	if j.CutShort() && s.log.start >= 0 && s.log.end < 0 { // Spark was still writing
		s.Skip(j.Place(), "last event cut short")
		return nil
	}
	return err
}

// readMembers takes an object, and keeps only the sparkKeys. Most of a log is metrics and plans.
func (s *sparkReader) readMembers(j *input.JSON) (object, error) {
	return s.gatherObject(j, func(o object, key string) (*conf.Node, error) {
		switch nested, wanted := sparkKeys[key]; {
		case !wanted || slices.Contains(o.Keys, key):
			return nil, j.Skip()
		case nested:
			value, err := s.readMembers(j)
			return value.Node, err
		}
		return j.Value()
	})
}

// take follows the events of Spark's JsonProtocol.
func (l *sparkLog) take(event object) {
	switch kind := event.text("Event"); kind {
	case "":
		event.refuse("Event", "a Spark event log, in which each line has one")
	case "SparkListenerLogStart", "DBCEventLoggingListenerMetadata":
		l.version = event.text("Spark Version")
		if event.has("Rollover Number") {
			l.parts = append(l.parts, event.whole("Rollover Number", 0, 0, math.MaxInt32))
		}
	case "SparkListenerEnvironmentUpdate":
		l.properties = event.child("Spark Properties")
	case "SparkListenerApplicationStart":
		l.takeStart(event)
	case "SparkListenerApplicationEnd":
		l.end, l.state = l.time(event, "Timestamp"), workload.LogCompleted
		if event.whole("ExitCode", 0, math.MinInt32, math.MaxInt32) != 0 {
			l.state = workload.LogFailed
		}
	case "SparkListenerExecutorAdded", "SparkListenerExecutorRemoved":
		info, added := event.child("Executor Info"), kind == "SparkListenerExecutorAdded"
		change := sparkExecutorChange{l.time(event, "Timestamp"), event.text("Executor ID"), added}
		l.executors = append(l.executors, change)
		l.cores = max(l.cores, info.whole("Total Cores", 0, 0, maxSparkCores))
		l.otherProfiles = l.otherProfiles || info.whole("Resource Profile Id", 0, -1, math.MaxInt32) > 0
	case "SparkListenerJobStart":
		for _, id := range sparkIDs(event, "Stage IDs") {
			l.jobStarts[id] = append(l.jobStarts[id], event.millis("Submission Time"))
		}
	case "SparkListenerStageSubmitted", "SparkListenerStageCompleted":
		info := event.child("Stage Info")
		stage := l.stageOf(info)
		stage.parents = sparkIDs(info, "Parent IDs")
		stage.submitted = max(stage.submitted, info.millis("Submission Time"))
		stage.completed = max(stage.completed, info.millis("Completion Time"))
	case "SparkListenerTaskEnd":
		l.takeTask(event)
	}
}

func (l *sparkLog) takeStart(event object) {
	if l.start >= 0 {
		event.r.fail(fault.At(event.At, "a second application starts in this log; give each in a file of its own"))
	}
	l.at, l.start = event.At, l.time(event, "Timestamp")
	l.id, l.title, l.user = event.text("App ID"), event.text("App Name"), event.text("User")
	if attempt := event.text("App Attempt ID"); attempt != "" && attempt != "1" {
		l.id += "_" + attempt
	}
}

func (l *sparkLog) takeTask(event object) {
	info := event.child("Task Info")
	ran := interval{info.millis("Launch Time"), info.millis("Finish Time")}
	if ran.start <= 0 || ran.end < ran.start {
		event.r.Skip(event.At, "task without a launch and a finish time")
		return
	}
	stage := l.stageOf(event)
	index := info.whole("Index", -1, -1, math.MaxInt32)
	stage.attempts = append(stage.attempts, sparkAttempt{ran, index, info.text("Speculative") == "true"})
	l.last = max(l.last, ran.end)
}

// time returns a time that an event must have.
func (l *sparkLog) time(event object, key string) cluster.Time {
	t := event.millis(key)
	if inSeconds := t >= 1e9 && t < 1e10; t < 0 || inSeconds { // as milliseconds, early in 1970
		event.refuse(key, "milliseconds since 1970")
	}
	l.last = max(l.last, t)
	return t
}

func sparkIDs(o object, key string) (ids []int) {
	for _, item := range o.list(key, conf.Scalar) {
		id, _ := input.Finite(item.Text)
		ids = append(ids, int(min(max(id, -1), math.MaxInt32)))
	}
	return ids
}

// addLog makes a job of the log whose files have been read, if there is one.
func (s *sparkReader) addLog() {
	l := s.log
	if l == nil || s.Err() != nil {
		return
	}
	if flaw := l.flaw(); flaw != "" {
		s.Skip(l.at, flaw)
		return
	}
	if l.id != "" && s.seen[l.id] {
		s.Skip(l.at, "application listed again")
		return
	}
	s.seen[l.id] = true
	slices.SortStableFunc(l.executors, func(a, b sparkExecutorChange) int { return cmp.Compare(a.time, b.time) })
	if l.end < 0 {
		l.state = logRunning
	}
	stages := l.stagesInOrder()
	job := workload.Job{
		ID: l.id, Submit: l.start, User: l.user, Queue: hadoopQueue(l.properties.text("spark.yarn.queue")),
		Priority:   l.properties.whole("spark.yarn.priority", 0, math.MinInt32, math.MaxInt32),
		Attributes: workload.NewAttributes(sparkAttributes, []string{l.title, l.version}),
		Logged:     workload.NewLog(l.start, l.start, l.end, l.state),
		Master:     l.master(), Executors: s.executors(stages), Stages: l.link(stages),
	}
	lastTask := l.start
	for _, stage := range stages {
		lastTask = max(lastTask, stage.end)
		s.retried += stage.repeats
	}
	if l.end < 0 {
		l.end = l.last
	}
	job.Master.Linger = max(0, l.end-lastTask)
	if len(stages) == 0 && job.Master.Linger == 0 {
		s.Skip(l.at, "application without a task or a run time")
		return
	}
	if l.state == logRunning {
		s.Repair(l.at, "no end, so replayed as far as it had come")
	}
	s.Add(&job, l.at)
}

// flaw says why the log cannot be replayed, if it cannot.
func (l *sparkLog) flaw() string {
	slices.Sort(l.parts)
	for i, part := range l.parts {
		if part != i {
			return "rolling log that lacks a file, or was compacted"
		}
	}
	if l.start < 0 {
		return "log without the start of its application"
	}
	return ""
}
