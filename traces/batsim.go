package traces

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var batsim = Format{
	Name: "batsim", Doc: "Batsim's JSON workloads, with profiles that are delays or sequences of those",
	Detect: func(f *input.File) bool {
		return hasKey("nb_res", "profiles")(f) || hasKey("jobs")(f) && strings.Contains(f.Head, `"subtime"`)
	},
	Read: readBatsim,
}

// maxSequenceSteps bounds the names in all the sequences of a Batsim workload.
const maxSequenceSteps = 1_000_000

// noDelay is the time of a profile that has none without a platform, or that is not defined.
const noDelay cluster.Time = -1

// A batsimRow is a profile, or a job that uses it. Logs that were converted have a profile for each job, and the
// profiles may come last, so the two meet by sorting.
type batsimRow struct {
	Profile          bool
	Delay            cluster.Time
	ID, User         string
	Submit, Walltime cluster.Time
	Width            int
	Attributes       workload.Attributes
}

// A batsimSequence is a profile that runs others in turn, some number of times.
type batsimSequence struct {
	steps  []string
	repeat int
}

type batsimReader struct {
	*Reading
	rows    groups[batsimRow]
	machine int
	profile *batsimRow // of the jobs that are being added

	sequences map[string]batsimSequence // those whose time is still to be summed
	steps     int                       // in all sequences
	delays    map[string]cluster.Time   // of the profiles that sequences name, and of the sequences that are summed
}

func readBatsim(r *Reading) error {
	b := &batsimReader{Reading: r, rows: groups[batsimRow]{r: r}}
	b.sequences, b.delays = map[string]batsimSequence{}, map[string]cluster.Time{}
	defer b.rows.close()
	err := r.Each(func(f *input.File) error {
		j := f.JSON()
		return j.Each(func() error { return b.readWorkload(j) })
	})
	if err == nil && b.steps > 0 {
		err = b.rows.each(b.noteDelay, func() {})
	}
	if err != nil {
		return err
	}
	if b.machine > 0 {
		r.pool(b.machine)
	}
	return b.rows.each(b.addJob, func() { b.profile = nil })
}

func (b *batsimReader) readWorkload(j *input.JSON) error {
	const profilesFirst, thenJobs = 0, 1
	scope := strconv.FormatInt(b.rows.added, 10) + "!" // the names of profiles apply within one workload
	top, err := b.readObject(j, streams{
		"jobs": b.objects(j, func(job object) {
			b.Rows++
			b.rows.add(scope+job.text("profile"), thenJobs, job.At, batsimRow{
				ID: job.text("id"), User: job.text("user"), Width: job.whole("res", 0, 0, workload.MaxTasks),
				Submit: job.time("subtime", cluster.Second), Walltime: job.time("walltime", cluster.Second),
				Attributes: job.attributes("id", "user", "res", "subtime", "walltime", "profile"),
			})
		}),
		"profiles": func() error {
			return j.Members(func(name string) error {
				return b.visitor(j, func(profile object) {
					row := batsimRow{Profile: true, Delay: b.readProfile(scope, name, profile)}
					b.rows.add(scope+name, profilesFirst, profile.At, row)
				})()
			})
		},
	})
	if err == nil {
		b.machine = max(b.machine, top.whole("nb_res", 0, 0, workload.MaxTasks))
	}
	return err
}

// readProfile returns the time of a plain delay, and keeps a sequence for later. Batsim 5 renamed the types.
func (b *batsimReader) readProfile(scope, name string, o object) cluster.Time {
	switch strings.ToLower(o.text("type")) {
	case "delay", "delayprofile":
		return o.time("delay", cluster.Second)
	case "composed", "sequentialcompositionprofile":
		sequence := batsimSequence{repeat: o.whole("repeat", o.whole("nb", 1, 1, math.MaxInt32), 1, math.MaxInt32)}
		for _, step := range o.list("seq", conf.Scalar) {
			sequence.steps = append(sequence.steps, scope+step.Text)
			b.delays[scope+step.Text] = noDelay
		}
		b.steps += len(sequence.steps)
		if len(sequence.steps) == 0 || b.steps > maxSequenceSteps {
			o.refuse("seq", fmt.Sprintf("some profiles' names, at most %d in all sequences", maxSequenceSteps))
		}
		b.sequences[scope+name] = sequence
	}
	return noDelay
}

func (b *batsimReader) noteDelay(m *member[batsimRow]) {
	if _, named := b.delays[m.Group]; named && m.Row.Profile {
		b.delays[strings.Clone(m.Group)] = m.Row.Delay
	}
}

// delayOf returns the time of a profile that is a sequence or a step of one. A sequence that contains itself has none.
func (b *batsimReader) delayOf(name string) cluster.Time {
	sequence, unsummed := b.sequences[name]
	if !unsummed {
		return b.delays[name]
	}
	delete(b.sequences, name)
	b.delays[name] = noDelay
	seconds := 0.0
	for _, step := range sequence.steps {
		delay := b.delayOf(step)
		if delay < 0 {
			return noDelay
		}
		seconds += delay.Seconds()
	}
	b.delays[name] = fromSeconds(seconds * float64(sequence.repeat))
	return b.delays[name]
}

func (b *batsimReader) addJob(m *member[batsimRow]) {
	switch row, at := &m.Row, b.rows.place(m); {
	case row.Profile:
		b.profile = row
		_, unsummed := b.sequences[m.Group]
		if _, named := b.delays[m.Group]; named || unsummed {
			row.Delay = b.delayOf(m.Group)
		}
	case b.profile == nil:
		b.Skip(at, "profile that the file does not define")
	case b.profile.Delay < 0:
		b.Skip(at, "profile that is not made of delays, so its time depends on a platform")
	case row.Submit < 0:
		b.Skip(at, noSubmit)
	case row.Width == 0:
		b.Skip(at, "no processors")
	case row.Width > cmp.Or(b.machine, row.Width):
		b.Skip(at, "more processors than the machine has")
	default:
		stage := processorGang(row.Width)
		b.replayRun(&stage, at, b.profile.Delay, row.Walltime)
		if stage.Overrun == workload.Continue { // this is no log, and Batsim kills a job at its walltime
			stage.Overrun = ""
			b.Repair(at, "run time cut to the estimate")
		}
		job := workload.Job{ID: row.ID, Submit: row.Submit, User: row.User, Attributes: row.Attributes}
		job.Stages = []workload.Stage{stage}
		b.AddRanked(&job, at, m.Rank)
	}
}
