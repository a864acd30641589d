package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

// addJob adds the job whose tasks were gathered.
func (a *alibabaReader) addJob() {
	job := workload.Job{ID: a.first.Group, Submit: cluster.Never}
	byNumber := map[string]*alibabaTask{}
	for _, task := range a.gathered {
		job.Submit = min(job.Submit, task.Start)
		if number, _, _ := alibabaName(task.Name); a.dependent && number != "" {
			byNumber[number] = cmp.Or(byNumber[number], task)
		}
	}
	for _, task := range a.gathered {
		job.Stages = append(job.Stages, task.stage(byNumber))
	}
	if _, err := job.Parents(); err != nil {
		for _, task := range a.gathered {
			a.Skip(task.at, "task of a job whose dependencies form a cycle")
		}
		return
	}
	// A child may be registered before its parent; the job still starts as it arrives.
	firstRoot := cluster.Never
	for i, task := range a.gathered {
		if job.Stages[i].After == nil {
			firstRoot = min(firstRoot, task.Start)
		}
	}
	for i, task := range a.gathered {
		stage := &job.Stages[i]
		if stage.After == nil {
			stage.Delay = task.Start - firstRoot
		}
		a.countLostParents(stage, task)
		a.setDurations(stage, task)
	}
	job.Logged = a.logOf(&job)
	a.AddRanked(&job, a.rows.place(a.first), a.first.Rank)
}

// logOf returns what the rows tell of the gathered job. It started with its first instance. That time is unknown if a
// task without rows of instances could have started earlier.
func (a *alibabaReader) logOf(job *workload.Job) workload.Log {
	start, end, firstUnlisted := cluster.Never, cluster.Time(0), cluster.Never
	for i, task := range a.gathered {
		start, end = min(start, task.firstTry), max(end, task.End)
		if task.tries == nil && job.Stages[i].After == nil {
			firstUnlisted = min(firstUnlisted, task.Start)
		}
	}
	if firstUnlisted < start {
		start = absent
	}
	return workload.NewLog(job.Submit, start, end, workload.LogCompleted)
}

// stage returns the task's stage, without its times.
func (t *alibabaTask) stage(byNumber map[string]*alibabaTask) workload.Stage {
	stage := workload.Stage{Name: t.Name, Count: t.Instances}
	stage.Size = sizeOf(t.Memory, t.Cores, 0)
	_, parents, _ := alibabaName(t.Name)
	for _, number := range parents {
		if parent := byNumber[number]; parent != nil {
			stage.After = append(stage.After, parent.Name)
		}
	}
	return stage
}

func (a *alibabaReader) countLostParents(stage *workload.Stage, task *alibabaTask) {
	_, parents, cut := alibabaName(task.Name)
	if cut {
		a.Repair(task.at, "name cut at 50 characters, so its last parent is left out")
	}
	if len(stage.After) < len(parents) {
		a.Repair(task.at, "parent that is missing or skipped left out")
	}
}

func (a *alibabaReader) setDurations(stage *workload.Stage, task *alibabaTask) {
	switch {
	case task.tries != nil:
		a.fromTries(stage, task)
		return
	case a.Settings.Alibaba.Durations == "logged":
		stage.Duration.Each = a.lasting(task.at, task.End-task.Start)
		return
	}
	ready := task.Start
	for _, parent := range stage.After {
		ready = max(ready, a.byName[parent].End)
	}
	if ready > task.Start {
		a.Repair(task.at, "wait for parents taken out of the duration")
	}
	if task.Instances > 1 {
		a.estimated++
	}
	stage.Duration.Each = instanceTime(a.lasting(task.at, max(0, task.End-ready)), task.Instances)
}

// alibabaName splits a name such as M5_3_4 into the task's number and those of its parents. Other names have neither.
// The trace cuts names short, so the last number of a name of full length may be half of one.
func alibabaName(name string) (number string, parents []string, cut bool) {
	const fullLength = 50
	notDigits := func(text string) bool { return text == "" || strings.Trim(text, "0123456789") != "" }
	tokens := strings.Split(name[1:], "_")
	if input.IsNumber(name[:1]) || notDigits(tokens[0]) {
		return "", nil, false
	}
	cut = len(name) == fullLength && len(tokens) > 1
	if cut {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens[0], slices.DeleteFunc(tokens[1:], notDigits), cut
}
