package traces

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var swim = Format{
	Name: "swim", Doc: "SWIM's MapReduce jobs, as bytes read, shuffled and written",
	Detect: swimShape.Matches, Read: readSWIM,
}

// SWIMOptions are the model that turns SWIM's byte counts into tasks.
type SWIMOptions struct {
	Scale      float64      `default:"1" min:"0" doc:"multiplies every byte count, as for a cluster of another size"`
	Block      MiB          `default:"128Mi" min:"0.001" doc:"input per map"`
	PerReduce  MiB          `default:"1Gi" min:"0.001" doc:"shuffle and output per reduce"`
	Startup    cluster.Time `default:"10s" doc:"what each task takes beside its bytes"`
	MapRate    MiB          `default:"2Mi" min:"0.001" doc:"what a map gets through in a second"`
	ReduceRate MiB          `default:"2Mi" min:"0.001" doc:"what a reduce gets through in a second"`
	Map        cluster.Size `doc:"a map's container; what it leaves out is 2Gi and 1 vcore"`
	Reduce     cluster.Size `doc:"a reduce's container; what it leaves out is 2Gi and 1 vcore"`
	SlowStart  *float64     `min:"0" max:"1" doc:"reduces are asked for when this share of the maps has finished (default: all)"`
}

// The columns of a row.
const (
	swimName = iota
	swimSubmit
	swimGap // since the job before
	swimInput
	swimShuffle
	swimOutput
	swimColumns
)

// swimAttributes are the names of the columns from swimInput on.
var swimAttributes = []string{"input_bytes", "shuffle_bytes", "output_bytes", "input_path"}

// A SWIM row is a name and five numbers; paths may follow. Other tables have numbers or a status there.
var swimShape = input.Shape{Row: func(cells []string) bool {
	if len(cells) < swimColumns || cells[swimName] == "" || input.IsNumber(cells[swimName]) {
		return false
	}
	return numbersAt(cells, swimSubmit, swimGap, swimInput, swimShuffle, swimOutput) &&
		!slices.ContainsFunc(cells[swimColumns:], input.IsNumber)
}}

func readSWIM(r *Reading) error {
	model := r.Settings.SWIM
	for _, amount := range (cluster.Size{{Type: "memory", Value: 2048}, {Type: "vcores", Value: 1}}) {
		for _, size := range []*cluster.Size{&model.Map, &model.Reduce} {
			if _, stated := size.Get(amount.Type); !stated {
				*size = size.With(amount)
			}
		}
	}
	r.Notes = append(r.Notes, "SWIM states only bytes: "+
		"task counts and durations come from the model under workload.swim")
	return r.Each(func(f *input.File) error { return model.readPart(r, f) })
}

func (m *SWIMOptions) readPart(r *Reading, f *input.File) error {
	table, err := f.Table(swimShape, "a row of a job's name and five numbers")
	if err != nil {
		return err
	}
	var job workload.Job
	return r.readRows(&row{Table: table}, func(row *row) string {
		skipped, err := m.readRow(&job, table)
		if err != nil {
			r.fail(fault.In(err, row.Place()))
		} else if skipped == "" && table.Err() == nil {
			r.Add(&job, row.Place())
		}
		return skipped
	})
}

// readRow fills in the job, or returns why the row has none.
func (m *SWIMOptions) readRow(job *workload.Job, table *input.Table) (skipped string, err error) {
	if strings.EqualFold(table.Cell(swimName), "total") { // as a spreadsheet adds
		return "a row of totals", nil
	}
	var values [swimColumns]float64
	for _, column := range [...]int{swimSubmit, swimInput, swimShuffle, swimOutput} {
		var ok bool
		values[column], ok = table.Number(column)
		if !ok || values[column] < 0 {
			return "a time or byte count is missing, negative or not a number", nil
		}
	}
	submit, ok := cluster.FromSeconds(values[swimSubmit])
	if !ok {
		return "", fault.New("submit time %s is out of range; give seconds, up to 200 years", table.Cell(swimSubmit))
	}
	size := func(column int) MiB { return MiB(values[column] * m.Scale / (1 << 20)) }
	bytes := func(column int) string { return strconv.FormatFloat(values[column], 'f', -1, 64) }
	job.ID, job.Submit = table.Cell(swimName), submit
	job.Attributes = workload.NewAttributes(swimAttributes,
		[]string{bytes(swimInput), bytes(swimShuffle), bytes(swimOutput), table.Cell(swimColumns)})
	return "", m.setStages(job, size(swimInput), size(swimShuffle), size(swimOutput))
}

var afterMaps = []string{"map"}

// setStages gives a job its maps and, if it shuffles, its reduces. The output of a job without those takes no time: some
// write terabytes from no input, and so from one map.
func (m *SWIMOptions) setStages(job *workload.Job, in, shuffle, out MiB) error {
	job.Stages = append(job.Stages[:0], workload.Stage{Name: "map", Container: workload.Container{Size: m.Map}})
	if err := m.split(&job.Stages[0], in/m.Block, in/m.MapRate); err != nil || shuffle == 0 {
		return err
	}
	job.Stages = append(job.Stages, workload.Stage{
		Name: "reduce", After: afterMaps, SlowStart: m.SlowStart, Container: workload.Container{Size: m.Reduce},
	})
	return m.split(&job.Stages[1], (shuffle+out)/m.PerReduce, (shuffle+out)/m.ReduceRate)
}

// split shares seconds of work equally among a stage's tasks, of which there is at least one.
func (m *SWIMOptions) split(stage *workload.Stage, tasks, seconds MiB) error {
	count := max(1, math.Ceil(float64(tasks)))
	duration, ok := cluster.FromSeconds(max(1, math.Ceil(m.Startup.Seconds()+float64(seconds)/count)))
	if !ok || count > workload.MaxTasks {
		return fault.New("the %s stage would be %.3g tasks and %.3g s of work, "+
			"and a job has at most %d tasks of 200 years; lower workload.swim.scale",
			stage.Name, count, seconds, workload.MaxTasks)
	}
	stage.Count, stage.Duration.Each = int(count), duration
	return nil
}
