package explain

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports/internal/result"
)

// aligned returns what is written, with the columns between its tabs lined up.
func aligned(write func(io.Writer)) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	write(columns)
	_ = columns.Flush() // a Builder takes everything
	return text.String()
}

// String lays the story out for a terminal.
func (s *Story) String() string {
	return aligned(func(w io.Writer) {
		fmt.Fprintf(w, "Job %s, in queue %s", human.Printable(s.ID), human.Printable(result.QueueName(s.Queue)))
		if s.User != "" {
			fmt.Fprintf(w, ", of user %s", human.Printable(s.User))
		}
		fmt.Fprintf(w, ": %s", s.State)
		if s.Job.Finished() {
			fmt.Fprintf(w, " after %s, of which %s before its first task",
				human.Seconds((s.Job.End - s.Job.Submit).Seconds()), human.Seconds(s.Job.Wait().Seconds()))
		} else if s.Reason != "" {
			fmt.Fprintf(w, " (%s)", human.Printable(s.Reason))
		}
		fmt.Fprint(w, "\n\n")
		for _, event := range s.Timeline {
			fmt.Fprintf(w, "  %s\t%s\n", instant(event.Time), event.What)
		}
		if len(s.Waits) > 0 {
			fmt.Fprintf(w, "\nIt had a request pending for %s:\n", human.Seconds(s.Pending))
			printWaits(w, s.Waits)
			printMeanings(w, s.Waits)
		} else if s.Job.Start != cluster.Never {
			fmt.Fprint(w, "\nIt never had to wait.\n")
		}
	})
}

func printWaits(w io.Writer, waits []Wait) {
	for _, wait := range waits {
		fmt.Fprintf(w, "  %s\t%s\t%6s\t%s\n", human.Printable(wait.Name()), human.Seconds(wait.Seconds),
			human.Share(wait.Share), human.Printable(wait.Behind()))
	}
}

func printMeanings(w io.Writer, waits []Wait) {
	fmt.Fprintln(w)
	for i, wait := range waits {
		if wait.Meaning() != "" &&
			!slices.ContainsFunc(waits[:i], func(earlier Wait) bool { return earlier.Cause == wait.Cause }) {
			fmt.Fprintf(w, "%s: %s\n", wait.Cause, wait.Meaning())
		}
	}
}

// Text lays the overview out for a terminal, with at most that many queues.
func (o *Overview) Text(mostQueues int) string {
	const mostJobs = 5
	return aligned(func(w io.Writer) {
		if len(o.Unfinished) > 0 {
			fmt.Fprintf(w, "Not every job finished:\n  %s\n\n", strings.Join(o.Unfinished, "\n  "))
		}
		if o.Pending == 0 {
			fmt.Fprint(w, "No job had to wait.\n")
		} else {
			fmt.Fprintf(w, "Jobs had a request pending for %s in all.\n", human.Seconds(o.Pending))
			o.printQueues(w, mostQueues)
			fmt.Fprint(w, "\nThe jobs that were pending longest:\n")
		}
		for _, job := range o.Worst[:min(mostJobs, len(o.Worst))] {
			fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", human.Printable(job.ID), human.Printable(job.Queue),
				human.Seconds(job.Pending), job.MainCause())
		}
		if len(o.Repeated) > 0 {
			fmt.Fprint(w, "\nWork that was preempted again and again:\n")
		} else if o.NoContainers {
			fmt.Fprint(w, "\nThe run kept no containers.arrow, so repeated preemption cannot be found.\n")
		}
		for _, repeated := range o.Repeated {
			fmt.Fprintf(w, "  %v\n", repeated)
		}
		if o.FutileRule != "" {
			fmt.Fprintf(w, "\nSome preemptions may have been of no use. %s\n", o.FutileRule)
		}
		if o.Pending > 0 {
			printMeanings(w, o.Waits)
		}
	})
}

func (o *Overview) printQueues(w io.Writer, most int) {
	for i, q := range o.Queues {
		if i == most {
			fmt.Fprintf(w, "\nAnd %s with less; --queues shows more.\n", human.Counted(len(o.Queues)-i, "queue"))
			return
		}
		fmt.Fprintf(w, "\nQueue %s: %s, pending for %s\n", human.Printable(result.QueueName(q.Name)),
			human.Counted(q.Jobs, "job"), human.Seconds(q.Pending))
		printWaits(w, q.Waits)
	}
}

// MainCause names the cause of most of the job's wait, with its share.
func (w Waiter) MainCause() string { return withShare(largestCause(w.Waits)) }

// MainCause names the cause of most of the queue's wait, with its share.
func (q Queue) MainCause() string { return withShare(largestCause(q.Waits)) }

func withShare(w Wait) string {
	if w.Cause == "" {
		return human.None
	}
	return human.Printable(w.Cause) + " (" + human.Share(w.Share) + ")"
}
