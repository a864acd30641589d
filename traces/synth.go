package traces

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

var synth = Format{
	Name: "synth", Doc: "the SYNTH descriptions from which Hadoop's Scheduler Load Simulator draws jobs",
	Detect: hasKey("workloads", "num_jobs"), Read: readSynth,
}

type synthWorkload struct {
	queue    string
	classes  []synthClass
	class    choice
	arrivals []cluster.Time // where the buckets start
	bucket   choice
}

type synthClass struct {
	at                               fault.Place
	user                             string
	master                           string
	duration, reservation, deadlines sample
	tasks                            []synthTask
}

type synthTask struct {
	like                        workload.Stage
	count, time, memory, vcores sample
}

// A synthFile is one description. Its jobs are drawn once it is known that all of them are within the limits.
type synthFile struct {
	jobs      int
	seed      uint64
	workloads []synthWorkload
	workload  choice
}

func readSynth(r *Reading) error {
	r.Notes = append(r.Notes, "SYNTH jobs are drawn from rand_seed, but not as Java draws them; "+
		"task times are milliseconds, as in Hadoop")
	var files []synthFile
	jobs, items := 0, 0
	err := r.eachObject(func(o object) {
		file := readSynthFile(o)
		jobs += file.jobs
		items += file.jobs * mostItems(file.workloads)
		if jobs > maxMadeJobs || items > maxMadeItems {
			const remedy = "fewer: the most is %d jobs with %d stages and dependencies in all"
			o.refuse("num_jobs", fmt.Sprintf(remedy, maxMadeJobs, maxMadeItems))
		}
		files = append(files, file)
	})
	for _, file := range files {
		random := rand.New(rand.NewPCG(file.seed, 0))
		for i := 0; i < file.jobs && err == nil; i++ {
			file.workloads[file.workload.draw(random)].addJob(r, "job_"+strconv.Itoa(r.Rows), random)
			r.Rows++
			err = r.Err()
		}
	}
	return err
}

func readSynthFile(o object) synthFile {
	seed := o.number("rand_seed", 0, math.MinInt64, math.MaxInt64)
	file := synthFile{jobs: o.whole("num_jobs", 0, 1, maxMadeJobs), seed: math.Float64bits(seed)}
	if file.jobs == 0 {
		o.refuse("num_jobs", "how many jobs to draw")
	}
	if nodes := o.whole("num_nodes", 0, 1, cluster.MaxNodes); nodes > 0 {
		racks := max(1, nodes/slsCount(o, "nodes_per_rack", cluster.MaxNodes))
		o.r.newMachineSet().asCluster().add(o.At, cluster.NodeGroup{Count: nodes, Racks: racks, Size: o.r.Settings.SLS.node()})
	}
	for _, w := range o.children("workloads") {
		file.workloads = append(file.workloads, readSynthWorkload(w))
	}
	file.workload = choiceAmong(o, "workloads", "workload_weight")
	return file
}

// mostItems bounds the stages and dependencies of one job.
func mostItems(workloads []synthWorkload) (most int) {
	for _, w := range workloads {
		for _, class := range w.classes {
			items, byKind := 0, map[string]int{}
			for _, task := range class.tasks {
				stages := max(1, len(task.time.values))
				items += stages
				byKind[task.like.Kind] += stages
			}
			items += byKind["map"] * byKind["reduce"]
			most = max(most, min(items, maxMadeItems+1))
		}
	}
	return most
}

func readSynthWorkload(o object) synthWorkload {
	w := synthWorkload{
		queue: hadoopQueue(o.text("queue_name")),
		class: choiceAmong(o, "job_classes", "class_weight"),
	}
	for _, class := range o.children("job_classes") {
		w.classes = append(w.classes, readSynthClass(class))
	}
	var weights []float64
	for _, bucket := range o.children("time_distribution") {
		start := bucket.time("time", cluster.Second)
		if start < 0 {
			bucket.refuse("time", "the second at which the bucket starts")
		}
		w.arrivals = append(w.arrivals, start)
		weights = append(weights, bucket.number("weight", 0, 0, maxSample))
	}
	w.bucket = choiceOf(o, "time_distribution", weights)
	return w
}

func readSynthClass(o object) synthClass {
	c := synthClass{
		at: o.At, user: o.text("user_name"), master: "mapreduce",
		duration:    sampleOf(o, "duration", "dur"),
		deadlines:   sampleOf(o, "deadline_factor", "deadline_factor"),
		reservation: sampleOf(o, "reservation", ""),
	}
	c.reservation.Mean = o.number("chance_of_reservation", c.reservation.Mean, 0, 1)
	if o.has("tasks") {
		c.master, c.tasks = slsMaster(o, "type"), readSynthTasks(o)
	} else {
		c.tasks = readOlderSynthTasks(o)
	}
	if len(c.tasks) == 0 {
		o.refuse("tasks", "the class's tasks, or mtasks_avg and its like")
	}
	for _, task := range c.tasks {
		if task.time.Mean == 0 && task.time.values == nil && c.master != "stream" {
			o.r.fail(fault.At(o.At, "the class's %s tasks have no time; give them one above 0, in milliseconds",
				fault.Quote(task.like.Kind)))
		}
	}
	return c
}

func readSynthTasks(class object) (tasks []synthTask) {
	for _, o := range class.children("tasks") {
		kind := strings.ToLower(cmp.Or(o.text("type"), "map"))
		tasks = append(tasks, synthTask{
			like:  workload.Stage{Kind: kind, Opportunistic: opportunistic(o, "execution_type")},
			count: sampleOf(o, "count", ""), time: sampleOf(o, "time", ""),
			memory: sampleOf(o, "max_memory", ""), vcores: sampleOf(o, "max_vcores", ""),
		})
	}
	return tasks
}

// readOlderSynthTasks reads the maps and reduces of a class that has keys such as mtasks_avg in place of tasks.
func readOlderSynthTasks(o object) (tasks []synthTask) {
	for _, kind := range [...]string{"map", "reduce"} {
		if count := sampleOf(o, "", kind[:1]+"tasks"); count.Mean > 0 {
			tasks = append(tasks, synthTask{
				like:  workload.Stage{Kind: kind, Opportunistic: opportunistic(o, kind+"_execution_type")},
				count: count, time: sampleOf(o, "", kind[:1]+"time"),
				memory: sampleOf(o, "", kind+"_max_memory"), vcores: sampleOf(o, "", kind+"_max_vcores"),
			})
		}
	}
	return tasks
}

// drawSubmit picks a bucket, and a whole second in it. The last bucket is the one instant at which it starts (Hadoop:
// SynthTraceJobProducer.Workload.generateSubmissionTime).
func (w *synthWorkload) drawSubmit(random *rand.Rand) cluster.Time {
	bucket := w.bucket.draw(random)
	start, end := w.arrivals[bucket], w.arrivals[min(bucket+1, len(w.arrivals)-1)]
	return start + cluster.Time(random.Float64()*float64(max(0, end-start))).Down(cluster.Second)
}

// addJob follows Hadoop's SynthJob.
func (w *synthWorkload) addJob(r *Reading, id string, random *rand.Rand) {
	class := &w.classes[w.class.draw(random)]
	job := workload.Job{ID: id, Queue: w.queue, User: class.user, Master: new(workload.Master)}
	job.Submit = w.drawSubmit(random)
	job.Master.Size = r.Settings.SLS.master()
	seconds := math.Round(class.duration.draw(random))
	slack, inRange := cluster.FromSeconds(seconds * class.deadlines.draw(random))
	reserves := random.Float64() < class.reservation.draw(random)
	if reserves && inRange && slack > 0 {
		job.Deadline = job.Submit + slack
		if r.Settings.SLS.Reserve {
			job.Reservation = new(workload.Reservation)
		}
	}
	var err error
	job.Stages, err = class.drawStages(r.Settings.SLS.container(), seconds, random)
	switch {
	case err != nil:
		r.fail(fault.In(err, class.at))
	case len(job.Stages) == 0:
		r.Skip(class.at, "job that drew no task")
	default:
		r.Add(&job, class.at)
	}
}

// drawStages returns the stages of a job that is to last so many seconds. Amounts that the class lacks come from open.
func (c *synthClass) drawStages(open cluster.Size, seconds float64, random *rand.Rand) ([]workload.Stage, error) {
	var stages []workload.Stage
	for _, task := range c.tasks {
		if c.master == "stream" {
			task.time = sample{Distribution: workload.Distribution[float64]{Mean: min(1000*seconds, maxSample)}}
		}
		memory := task.memory.drawAtLeast(slsContainerMemory, random)
		vcores := task.vcores.drawAtLeast(1, random)
		task.like.Size = open.With(sizeOf(memory, vcores, 0)...)
		stages = append(stages, task.draw(random)...)
	}
	if c.master == "mapreduce" {
		return mapsThenReduces(stages)
	}
	for i := range stages {
		stages[i].Kind, stages[i].Priority = "", slsMapPriority
		if c.master == "stream" {
			stages[i].Lifetime = workload.FromSubmit
		}
	}
	return stages, nil
}

// draw returns the tasks of one job: a stage whose durations the run draws, or one for each discrete duration.
func (t *synthTask) draw(random *rand.Rand) (stages []workload.Stage) {
	stage, left := t.like, math.Round(t.count.draw(random))
	millis := func(value float64) cluster.Time { return max(1, cluster.Time(math.Round(value))) }
	for i, value := range t.time.values {
		count := left
		if share := t.time.choice.shareOfRest(i); share < 1 && left > 0 {
			count = distuv.Binomial{N: left, P: share, Src: random}.Rand()
		}
		if count > 0 {
			stage.Count, stage.Duration.Each = int(count), millis(value)
			left -= count
			stages = append(stages, stage)
		}
	}
	if left == 0 {
		return stages
	}
	stage.Count = int(left)
	if t.time.Stddev < 0.5 {
		stage.Duration.Each = millis(t.time.Mean)
	} else {
		stage.Duration.Draw = &workload.Distribution[cluster.Time]{
			Dist: t.time.Dist, Mean: millis(t.time.Mean), Stddev: millis(t.time.Stddev), Min: 1,
		}
	}
	return append(stages, stage)
}
