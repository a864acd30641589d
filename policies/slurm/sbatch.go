package slurm

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// flags are the options of sbatch that no column of sacct shows.
type flags struct {
	onePerNode bool // each task stands for a node
	exclusive  bool
	noRequeue  bool
	memPerCPU  bool // its memory was asked for with --mem-per-cpu
	nice       int64
	throttle   int // tasks of its array that may run at once; 0 is any number

	constraint, gpuType, begin string
	after                      []condition
}

// A condition is one item of --dependency.
type condition struct {
	id       string
	needWell bool // afterok
}

var (
	longNames = map[byte]string{
		'a': "array", 'b': "begin", 'C': "constraint", 'd': "dependency", 'G': "gpus", 'H': "hold", 'w': "nodelist",
		'x': "exclude", 'F': "nodefile", 'L': "licenses", 'h': "help", 'k': "no-kill", 'O': "overcommit", 'Q': "quiet",
		's': "oversubscribe", 'v': "verbose", 'W': "wait",
	}
	// switches are the options that take no value from the next word.
	switches = strings.Fields(`contiguous exclusive get-user-env help hold ignore-pbs nice no-kill no-requeue overcommit
		oversubscribe parsable propagate pty quiet reboot requeue spread-job test-only use-min-nodes verbose wait`)
	// modelled are the options that [flags.set] takes, each before those that begin with it.
	modelled = strings.Fields(`array begin constraint dependency exclusive gpus gpus-per-node gpus-per-task gres
		mem-per-cpu nice no-requeue`)
	// unmodelled are those that bear on when and where a job runs, and are left out.
	unmodelled = strings.Fields(`contiguous deadline exclude hold licenses nodefile nodelist oversubscribe prefer
		priority reservation switches time-min`)
)

// inFull returns the option of which a name is the beginning, as depend is of dependency, or else the name. Slurm has
// refused any job with a name that could stand for several.
func inFull(name string) string {
	if name == "" || name == "mem" || name == "time" { // options of their own
		return name
	}
	for _, options := range [][]string{modelled, unmodelled, switches} {
		if i := slices.IndexFunc(options, func(option string) bool { return strings.HasPrefix(option, name) }); i >= 0 {
			return options[i]
		}
	}
	return name
}

// read takes the options of a command line, up to the name of its script. It returns one that it has to leave out.
func (f *flags) read(line string) (leftOut string) {
	if !strings.Contains(line, "-") {
		return ""
	}
	words, err := shellquote.Split(line)
	if err != nil { // sacct prints the words without the quotes that they had
		words = strings.Fields(line)
	}
	if len(words) > 0 && !isOption(words[0]) {
		words = words[1:]
	}
	wrapped := false
	for len(words) > 0 && isOption(words[0]) {
		name, value, attached := strings.Cut(words[0][2:], "=")
		if words[0][1] == '-' {
			name = inFull(name)
		} else {
			name, value, attached = longNames[words[0][1]], words[0][2:], len(words[0]) > 2
		}
		words = words[1:]
		if !attached && len(words) > 0 && !isOption(words[0]) && !slices.Contains(switches, name) {
			value, words = words[0], words[1:]
		}
		taken := f.set(name, value)
		if !taken {
			leftOut = strings.TrimSuffix("--"+name+"="+value, "=")
		}
		wrapped = wrapped || name == "wrap"
		if wrapped {
			words = afterCommand(words)
		}
	}
	return leftOut
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// afterCommand drops the rest of the command of --wrap, which may have lost its quotes. It is taken to end before the
// first of the modelled options.
func afterCommand(words []string) []string {
	for i, word := range words {
		long, isLong := strings.CutPrefix(word, "--")
		name, _, _ := strings.Cut(long, "=")
		isDependency := word == "-d" && i+1 < len(words) && strings.HasPrefix(words[i+1], "after")
		if isDependency || isLong && (name == "depend" || slices.Contains(modelled, name)) {
			return words[i:]
		}
	}
	return nil
}

// set takes one option, and reports whether it is modelled or has no bearing.
func (f *flags) set(name, value string) bool {
	switch name {
	case "exclusive":
		f.exclusive = value == ""
		return f.exclusive
	case "no-requeue":
		f.noRequeue = true
	case "mem-per-cpu":
		f.memPerCPU = true
	case "constraint":
		f.constraint = value
	case "begin":
		f.begin = value
	case "dependency":
		return f.setDependencies(value)
	case "nice":
		f.nice = 100
		if value != "" {
			nice, err := strconv.ParseInt(value, 10, 32)
			f.nice = nice
			return err == nil
		}
	case "array":
		_, throttle, _ := strings.Cut(value, "%")
		f.throttle, _ = strconv.Atoi(throttle) // none is no throttle
	case "gres":
		if _, gpus, found := strings.Cut(value, "gpu:"); found {
			gpus, _, _ = strings.Cut(gpus, ",")
			f.setGPUType(gpus)
		}
	case "gpus", "gpus-per-node", "gpus-per-task":
		f.setGPUType(value)
	}
	return !slices.Contains(unmodelled, name)
}

// setGPUType reads a100:2, a100 or 2.
func (f *flags) setGPUType(gpus string) {
	name, _, counted := strings.Cut(gpus, ":")
	if counted || strings.Trim(name, "0123456789") != "" {
		f.gpuType = name
	}
}

func (f *flags) setDependencies(list string) (taken bool) {
	if strings.Contains(list, "?") {
		return false
	}
	taken = true
	for item := range strings.SplitSeq(list, ",") {
		kind, ids, _ := strings.Cut(item, ":")
		if ids == "" && kind != "singleton" { // a bare id
			kind, ids = "afterany", kind
		}
		if kind != "afterok" && kind != "afterany" {
			taken = false
			continue
		}
		for id := range strings.SplitSeq(ids, ":") {
			f.after = append(f.after, condition{id, kind == "afterok"})
		}
	}
	return taken
}

var delayUnits = map[string]int64{"": 1, "second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}

// delayOf returns how long after its submission a job may begin. A date counts from the one at which the log has the
// job submitted, if it tells, since the job may have been moved.
func delayOf(begin, submitDate string, submit int64) (delay int64, known bool) {
	if rest, relative := strings.CutPrefix(strings.ToLower(begin), "now"); relative {
		rest = strings.TrimPrefix(rest, "+")
		unit := strings.TrimLeft(rest, "0123456789")
		count, err := strconv.ParseInt("0"+strings.TrimSuffix(rest, unit), 10, 32)
		each := delayUnits[strings.TrimSuffix(unit, "s")]
		return count * each, err == nil && each > 0
	}
	date, known := dateOf(begin)
	if !known {
		return 0, false
	}
	if logged, known := dateOf(submitDate); known {
		submit = logged
	}
	return date - submit, true
}

func dateOf(text string) (second int64, known bool) {
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if date, err := time.Parse(layout, text); err == nil {
			return date.Unix(), true
		}
	}
	return 0, false
}

// meets reports whether a node's features meet a constraint of names with & and |, which apply from left to right.
func meets(features []string, constraint string) bool {
	met, operator := true, byte('&')
	for constraint != "" {
		end := strings.IndexAny(constraint+"&", "&|,")
		if has := slices.Contains(features, constraint[:end]); operator == '|' {
			met = met || has
		} else {
			met = met && has
		}
		operator = (constraint + "&")[end]
		constraint = constraint[min(end+1, len(constraint)):]
	}
	return met
}
