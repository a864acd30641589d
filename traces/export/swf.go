package export

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/demand"
	"github.com/planstep/planstep/workload/survey"
)

// SWF writes each job as a row of the Standard Workload Format, which knows only processors that are allocated
// together. It goes through the jobs twice, and returns a warning for each kind of thing that is lost. For
// poolNodes see [Native].
func SWF(
	ctx context.Context, w io.Writer, c *cluster.Cluster, poolNodes int, jobs func() workload.Source,
) (warnings []string, err error) {
	var count, dependents int
	var ids idCheck
	var users, queues numbering
	err = workload.Each(ctx, jobs(), func(job *workload.Job) error {
		if job.Program != nil {
			return fault.New("job %s is an ML program, which SWF cannot hold; write the native format",
				fault.Quote(job.ID))
		}
		count++
		if len(job.After) > 0 {
			dependents++
		}
		ids.see(job)
		users.see(job.User)
		queues.see(job.Queue)
		return nil
	})
	if err != nil {
		return nil, err
	}
	vcores, processors := c.Types[cluster.Vcores], 0.0
	for _, node := range c.Nodes {
		processors += vcores.Value(node.Capacity[cluster.Vcores])
	}
	if processors < 1 {
		return nil, fault.New("the cluster has no vcores, which are all that SWF counts; write the native format")
	}
	header := fmt.Sprintf("; Version: 2.2\n; MaxJobs: %d\n; MaxRecords: %[1]d\n; MaxProcs: %.0f\n", count,
		math.Floor(processors))
	if poolNodes > 0 {
		header += fmt.Sprintf("; MaxNodes: %d\n", poolNodes)
	}
	if _, err := io.WriteString(w, header); err != nil {
		return nil, err
	}
	asked, written, flattened := demand.New(c), 0, 0
	err = workload.Each(ctx, jobs(), func(job *workload.Job) error {
		length, work := asked.Add(job)
		row := rowOf(job, length, work[cluster.Vcores]/float64(vcores.Scale()), math.Floor(processors))
		written++
		if row.flattened {
			flattened++
		}
		id := job.ID
		if ids.unfit {
			id = strconv.Itoa(written)
		}
		width := strconv.FormatFloat(row.width, 'f', 0, 64)
		fields := []string{
			id, seconds(job.Submit), loggedWait(job), seconds(row.run),
			width, number(job, "cpu_time_s"), number(job, "used_memory_kb"),
			width, row.estimate, number(job, "requested_memory_kb"), status(job),
			users.of(job.User), number(job, "group"), number(job, "executable"),
			queues.of(job.Queue), number(job, "partition"), "-1", "-1",
		}
		_, err := fmt.Fprintln(w, strings.Join(fields, " "))
		return err
	})
	warnings = losses(c, flattened, ids.unfit || users.named || queues.named)
	if dependents > 0 {
		warnings = append(warnings,
			fmt.Sprintf("jobs that come after others lose that, which the native format keeps: %d", dependents))
	}
	return warnings, err
}

func loggedWait(job *workload.Job) string {
	if wait, known := job.Logged.Wait.Get(); known {
		return seconds(wait)
	}
	return "-1"
}

// status returns the field that says how a job ended. One without a log counts as completed.
func status(job *workload.Job) string {
	switch job.Logged.State {
	case workload.LogCompleted:
		return "1"
	case workload.LogFailed, workload.LogTimeout:
		return "0"
	case workload.LogCancelled:
		return "5"
	}
	if job.Logged == (workload.Log{}) {
		return "1"
	}
	return "-1"
}

// number returns an attribute that has a field in SWF, or -1 if it is missing or no number.
func number(job *workload.Job, name string) string {
	value := job.Attributes.Get(name)
	if _, isNumber := survey.Number(value); isNumber {
		return value
	}
	return "-1"
}

func losses(c *cluster.Cluster, flattened int, renamed bool) (warnings []string) {
	if flattened > 0 {
		warnings = append(warnings,
			fmt.Sprintf("%d jobs are not one gang of equal tasks; each became a row of the same work in vcores",
				flattened))
	}
	if renamed {
		warnings = append(warnings,
			"SWF has numbers for jobs, users and queues; other names became numbers from 1, in order of first use")
	}
	if len(c.Nodes) > 1 || c.Nodes[0].Capacity[cluster.Memory] > 0 || len(c.Types) > 2 {
		warnings = append(warnings,
			"SWF keeps vcores alone: nodes, memory, other resources, labels, priorities and deadlines are left out")
	}
	return warnings
}

type swfRow struct {
	width     float64
	run       cluster.Time
	estimate  string
	flattened bool
}

// rowOf returns the rectangle of a job that takes length and does work, in vcore-milliseconds. A job that is not one
// gang keeps its work, and is no wider than the machine.
func rowOf(job *workload.Job, length cluster.Time, work, processors float64) swfRow {
	const slack = 1e-9 // of the division
	row := swfRow{width: max(1, math.Ceil(work/float64(max(length, 1))-slack)), run: length, estimate: "-1",
		flattened: true}
	if len(job.Stages) == 1 && job.Master == nil {
		stage := &job.Stages[0]
		if stage.GangSize() == stage.Count && stage.Duration.List == nil && stage.Duration.Draw == nil &&
			stage.Delay == 0 {
			row.run, row.flattened = min(stage.Duration.Each, stage.Limit()), false
			if stage.Estimate > 0 {
				row.estimate = seconds(stage.Estimate)
			}
			return row
		}
	}
	row.width = min(row.width, processors)
	if work > 0 {
		row.run = max(cluster.Time(math.Round(work/row.width/float64(cluster.Second))), 1) * cluster.Second
	}
	return row
}

func seconds(t cluster.Time) string { return strconv.FormatFloat(t.Seconds(), 'f', -1, 64) }

// An idCheck finds whether the jobs' ids can be job numbers, which order the jobs of one submit time.
type idCheck struct {
	unfit  bool
	submit cluster.Time
	number uint64
}

func (c *idCheck) see(job *workload.Job) {
	number, err := strconv.ParseUint(job.ID, 10, 53)
	c.unfit = c.unfit || err != nil || job.Submit == c.submit && number < c.number
	c.submit, c.number = job.Submit, number
}

// A numbering keeps names if all are numbers, and otherwise counts them from 1.
type numbering struct {
	named   bool
	numbers map[string]int
}

func (n *numbering) see(name string) {
	if name == "" || n.numbers[name] > 0 {
		return
	}
	if n.numbers == nil {
		n.numbers = map[string]int{}
	}
	_, err := strconv.ParseUint(name, 10, 53)
	n.named, n.numbers[name] = n.named || err != nil, len(n.numbers)+1
}

func (n *numbering) of(name string) string {
	switch {
	case name == "":
		return "-1"
	case n.named:
		return strconv.Itoa(n.numbers[name])
	}
	return name
}
