package traces

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/internal/lazy"
	"github.com/planstep/planstep/workload"
)

var pbs = Format{
	Name:   "pbs",
	Doc:    "the accounting logs of PBS and Torque",
	Detect: func(f *input.File) bool { return slices.ContainsFunc(f.HeadLines(), pbsRecord().MatchString) },
	Read:   func(r *Reading) error { return r.readJobLog(r.openPBS) },
}

// pbsRecord matches the start of a record: its time, its type and the job's id.
var pbsRecord = lazy.Regexp(`^\s*\d\d/\d\d/\d{4} \d\d:\d\d:\d\d(?:\.\d+)?;(\w);([^;]*);`)

// pbsKept are the keys of a record that become attributes.
var pbsKept = strings.Fields(`group account project jobname Exit_status run_count etime
	Resource_List.select Resource_List.nodes Resource_List.place`)

// openPBS returns a row for each run that has ended: the records E, and R for one that was requeued. The others tell
// of events that these sum up.
func (r *Reading) openPBS(f *input.File) (logTable, error) {
	header := strings.Fields("id user queue submit start end duration estimate nodes cpus gpus memory state hosts")
	header = append(header, pbsKept...)
	rows, err := f.TableOf(func(yield func(input.Row) bool) error {
		lines, record := f.Lines(), pbsValues{}
		more := yield(input.Row{Cells: header})
		for more && lines.Next() {
			parts := pbsRecord().FindStringSubmatch(lines.Text())
			switch {
			case parts == nil:
				r.Rows++
				r.Skip(lines.Place(), "no accounting record")
			case parts[1] == "E" || parts[1] == "R":
				record.parse(lines.Text()[len(parts[0]):])
				more = yield(input.Row{Line: lines.Place().Line, Cells: record.row(parts[2], parts[1] == "R")})
			}
		}
		return lines.Err()
	}, nil)
	return logTable{Table: rows, dialect: pbsDialect}, err
}

var noParentheses = strings.NewReplacer("(", "", ")", "")

// pbsValues are the values of a record by key.
type pbsValues map[string]string

// parse reads key=value pairs between spaces. A value with a space stands in quotes.
func (v pbsValues) parse(text string) {
	clear(v)
	for len(v) < maxMembers {
		key, rest, found := strings.Cut(text, "=")
		if !found {
			return
		}
		end := " "
		if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
			end, rest = rest[:1], rest[1:]
		}
		key = key[strings.LastIndexByte(key, ' ')+1:]
		v[key], text, _ = strings.Cut(rest, end)
	}
}

func (v pbsValues) asked(resources ...string) string {
	for _, name := range resources {
		if value := v["Resource_List."+name]; value != "" {
			return value
		}
	}
	return ""
}

func (v pbsValues) row(id string, requeued bool) []string {
	hosts, slots := pbsHosts(v["exec_host"])
	_, gpuSlots := pbsHosts(v["exec_gpus"])
	given := pbsChunks(noParentheses.Replace(v["exec_vnode"]))
	chunks := pbsChunks(cmp.Or(v.asked("select", "nodes", "neednodes", "nodect")))
	number := func(text string) float64 {
		value, _ := input.Finite(text)
		return value
	}
	// Torque takes ncpus for the cores of one node, and nodes for those of all; either may stand at its default.
	cpus := cmp.Or(given.cpus, max(slots, number(v.asked("ncpus")), number(v.asked("procs"))))
	if slots == 0 && given.cpus == 0 {
		cpus = max(cpus, chunks.cpus, chunks.nodes)
	}
	gpus := cmp.Or(given.gpus, gpuSlots, number(v.asked("ngpus", "gpus", "gpu")), chunks.gpus)
	memory := cmp.Or(given.memory, pbsSize(v.asked("mem")), pbsSize(v.asked("pmem"))*cpus, chunks.memory)
	nodes := float64(len(hosts))
	if v.asked("procs") == "" {
		nodes = cmp.Or(nodes, chunks.nodes)
	}
	run := v["resources_used.walltime"] // it leaves out suspensions, but is 0 until the node first reports
	if strings.Trim(run, "0:") == "" && v["end"] != "" {
		run = ""
	}
	format := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	cells := []string{
		id, v["user"], v["queue"], cmp.Or(v["ctime"], v["qtime"]), v["start"], v["end"], run, v.asked("walltime"),
		format(nodes), format(cpus), format(gpus), format(memory) + "M", v.state(requeued), strings.Join(hosts, ","),
	}
	for _, key := range pbsKept {
		cells = append(cells, v[key])
	}
	return cells
}

// state tells from the exit status how a run ended. The server ends a job by SIGTERM, which gives 271.
func (v pbsValues) state(requeued bool) string {
	seconds := func(clock string) (sum float64) {
		for part := range strings.SplitSeq(clock, ":") {
			value, _ := input.Finite(part)
			sum = 60*sum + value
		}
		return sum
	}
	switch status, limit := v["Exit_status"], seconds(v.asked("walltime")); {
	case requeued:
		return "requeued"
	case status == "":
		return ""
	case status == "0":
		return workload.LogCompleted
	case limit > 0 && seconds(v["resources_used.walltime"]) >= limit:
		return workload.LogTimeout
	case status == "271":
		return workload.LogCancelled
	}
	return workload.LogFailed
}

// pbsHosts returns the different hosts of a list such as a/0+a/1+b/0-3,6+c/0*8, and how many slots it names.
func pbsHosts(list string) (hosts []string, slots float64) {
	for item := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == '+' }) {
		host, indexes, _ := strings.Cut(item, "/")
		hosts = append(hosts, host)
		if _, times, repeated := strings.Cut(indexes, "*"); repeated {
			count, _ := input.Finite(times)
			slots += count
			continue
		}
		for span := range strings.SplitSeq(indexes, ",") {
			from, to, _ := strings.Cut(span, "-")
			first, _ := input.Finite(from)
			last, _ := input.Finite(to)
			slots += max(first, last) - first + 1
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts), slots
}

// pbsChunks sums a list such as 2:ncpus=8:mem=4gb+1:ngpus=1, Torque's 4:ppn=8:gpus=1, or one with names for counts.
func pbsChunks(list string) (sum trackables) {
	for chunk := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == '+' }) {
		first, _, _ := strings.Cut(chunk, ":")
		count, counted := input.Finite(first)
		if !counted {
			count = 1
		}
		sum.nodes += count
		for item := range strings.SplitSeq(chunk, ":") {
			key, text, _ := strings.Cut(item, "=")
			switch value, _ := input.Finite(text); key {
			case "ncpus", "ppn":
				sum.cpus += count * value
			case "ngpus", "gpus", "gpu":
				sum.gpus += count * value
			case "mem":
				sum.memory += count * pbsSize(text)
			}
		}
	}
	return sum
}

// pbsSize returns the MiB in a size, which counts bytes, or words of eight if it ends in w.
func pbsSize(text string) float64 {
	scale := 1.0
	if rest, words := strings.CutSuffix(strings.ToLower(text), "w"); words {
		text, scale = rest+"b", 8
	}
	mib, ok := memoryIn(text, memoryUnits["b"])
	if !ok {
		return 0
	}
	return mib * scale
}
