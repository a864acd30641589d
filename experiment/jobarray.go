package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/lazy"
)

// defaultShards keeps an array within the number of jobs that most sites let one user submit.
const defaultShards = 100

// A JobArray says how Slurm is to run an experiment's shards.
type JobArray struct {
	Options  []string // of sbatch
	Shards   int      // at most; 0 is defaultShards
	Throttle int      // how many may run at once; 0 is all
}

// Fit returns the array that can be submitted. An --array among the options gives its size and throttle, and the size
// is cut to what the cluster allows.
func (a JobArray) Fit(ctx context.Context) (JobArray, error) {
	var indexes string
	indexes, a.Options = cutOption(a.Options, "-a", "--ar", "--array")
	if indexes != "" {
		tasks, throttle, err := parseIndexes(indexes)
		if err != nil {
			return a, err
		}
		a.Shards, a.Throttle = cmp.Or(a.Shards, tasks), cmp.Or(a.Throttle, throttle)
	}
	a.Shards = cmp.Or(a.Shards, defaultShards)
	clusters, _ := cutOption(a.Options, "-M", "--cluster", "--clusters")
	clusters = cmp.Or(clusters, os.Getenv("SBATCH_CLUSTERS"), os.Getenv("SLURM_CLUSTERS"))
	if clusters == "all" { // scontrol asks only one, so this one stands for them
		clusters = ""
	}
	for cluster := range strings.SplitSeq(clusters, ",") {
		limit, err := arrayLimit(ctx, cluster)
		if err != nil {
			return a, err
		}
		a.Shards = min(a.Shards, limit)
	}
	return a, nil
}

// indexes returns sbatch's option for an array of that many tasks.
func (a JobArray) indexes(tasks int) string {
	if a.Throttle > 0 {
		return fmt.Sprintf("--array=0-%d%%%d", tasks-1, a.Throttle)
	}
	return fmt.Sprintf("--array=0-%d", tasks-1)
}

// cutOption returns the last value of one of sbatch's options, and the other words. sbatch takes -xVALUE, -x VALUE,
// --long=VALUE and --long VALUE, and any start of the long name that is at least as long as shortest.
func cutOption(words []string, letter, shortest, long string) (value string, others []string) {
	for i := 0; i < len(words); i++ {
		name, attached, joined := strings.Cut(words[i], "=")
		if rest, ok := strings.CutPrefix(words[i], letter); ok {
			attached, joined = rest, rest != ""
		} else if !strings.HasPrefix(name, shortest) || !strings.HasPrefix(long, name) {
			others = append(others, words[i])
			continue
		}
		value = attached
		if !joined && i+1 < len(words) {
			i++
			value = words[i]
		}
	}
	return value, others
}

var indexRange = lazy.Regexp(`^(?:(\d{1,9})-(\d{1,9}))?(?:%(\d{1,9}))?$`)

// parseIndexes reads FIRST-LAST%N, of which either part may be missing and is then 0.
func parseIndexes(text string) (tasks, throttle int, err error) {
	if parts := indexRange().FindStringSubmatch(text); parts != nil {
		first, _ := strconv.Atoi(parts[1])
		last, _ := strconv.Atoi(cmp.Or(parts[2], "-1"))
		throttle, _ = strconv.Atoi(parts[3])
		if parts[2] == "" || first <= last {
			return last - first + 1, throttle, nil
		}
	}
	return 0, 0, fault.At(fault.Place{File: "--sbatch"},
		"--array %s is not one range of tasks; "+
			"leave it out, and give their number with --shards and how many run at once with --throttle",
		fault.Quote(text))
}

// arrayLimits match MaxArraySize, and max_array_tasks among the SchedulerParameters, in scontrol's configuration.
var arrayLimits = lazy.Regexp(`(?im)^(?:MaxArraySize\s*=\s*|SchedulerParameters\b.*\bmax_array_tasks=)(\d+)`)

// arrayLimit returns the most tasks that a job array may have on a cluster, or on this one.
func arrayLimit(ctx context.Context, cluster string) (int, error) {
	config, err := slurm(ctx, "", "scontrol", append(onCluster(cluster), "show", "config")...)
	if err != nil {
		return 0, err
	}
	var limits []int
	for _, found := range arrayLimits().FindAllStringSubmatch(config, -1) {
		limit, _ := strconv.Atoi(found[1])
		limits = append(limits, limit)
	}
	if len(limits) == 0 || slices.Min(limits) == 0 {
		return 0, errors.New("this Slurm allows no job arrays (see MaxArraySize); submit jobs with --shard I/N yourself")
	}
	return slices.Min(limits), nil
}
