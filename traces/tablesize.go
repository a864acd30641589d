package traces

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/hostlist"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

// readSize fills in what the job used and where, or returns why it used nothing. Of each amount, what was allocated
// beats what was asked.
func (m *mapping) readSize(job *loggedJob) (skipped string) {
	allocated, asked := m.tres(fieldAllocTRES), m.tres(fieldReqTRES)
	hosts := 0
	if !m.blank(fieldHosts) {
		hosts, _ = hostlist.Count(m.text(fieldHosts)) // the job can do without a list that is none
	}
	tasks := m.wholeCount(m.count(fieldTasks))
	nodes := m.wholeCount(cmp.Or(allocated.nodes, m.count(fieldNodes), float64(hosts), asked.nodes,
		m.count(fieldReqNodes)))
	counts := [tableFields]float64{0: 1, fieldNodes: float64(max(1, nodes)), fieldTasks: 1}
	if nodes > 0 { // without nodes, all amounts are each task's
		counts[fieldTasks] = float64(max(1, tasks))
	}
	total := func(field int, each float64) float64 { return each * counts[m.fields[field].per] }

	cpus := cmp.Or(allocated.cpus, total(fieldCPUs, m.count(fieldCPUs)), asked.cpus, m.count(fieldReqCPUs))
	counts[fieldCPUs] = max(1, cpus)
	gpus := cmp.Or(allocated.gpus, m.gres(fieldAllocGRES, 1), total(fieldGPUs, m.count(fieldGPUs)),
		asked.gpus, m.gres(fieldReqGRES, counts[fieldNodes]))
	memory := allocated.memory
	if memory == 0 {
		each, per := m.memoryAsked()
		if per == 0 && m.fields[fieldMemory].per == 0 {
			each = cmp.Or(asked.memory, each)
		}
		memory = each * counts[cmp.Or(per, m.fields[fieldMemory].per)]
	}
	if !m.sized() {
		cpus = float64(max(1, nodes))
	}
	m.bad = m.bad || max(cpus, gpus) > workload.MaxTasks || memory > cluster.MaxAmount
	m.doubtMemory(memory, cpus)

	job.Size = sizeOf(memory, cpus, gpus)
	if len(job.Size) == 0 || tasks == 0 && nodes == 0 && !m.blank(fieldTasks) {
		return noRequest
	}
	if m.dialect == plainDialect && (m.has(fieldCPUs) && m.blank(fieldCPUs) ||
		m.has(fieldMemory) && m.blank(fieldMemory)) {
		m.repair("blank cpus or memory taken as 0")
	}
	switch {
	case m.log.Settings.Table.PerCPU && cpus >= 1 && gpus >= 1:
		job.spread(math.Ceil(cpus), gpus)
	case m.log.Settings.Table.PerCPU && cpus > 0:
		job.Gang = int(math.Ceil(cpus))
	case nodes > 0:
		job.Gang = nodes
		if m.log.readsAsked(m.dialect) {
			m.readAsked(job, asked, float64(nodes))
		}
		if hosts == nodes {
			job.Hosts = m.text(fieldHosts)
		}
	case m.dialect != plainDialect:
		job.spread(cpus, gpus) // it may have spanned nodes
	default:
		job.Tasks = max(1, tasks)
	}
	return ""
}

// spread makes the job a gang that may lie on any nodes.
func (j *loggedJob) spread(cpus, gpus float64) {
	j.Gang = slicesOf(cpus, gpus)
	j.Divisible = cpus >= float64(2*j.Gang)
}

// slicesOf returns into how many equal containers the cores and GPUs of a job go at most.
func slicesOf(cpus, gpus float64) int { return max(1, gcd(int(cpus), int(gpus))) }

func (m *mapping) wholeCount(count float64) int {
	m.bad = m.bad || count != math.Trunc(count)
	return int(count)
}

// count returns a number of cores, GPUs, nodes or tasks, and 0 for a blank.
func (m *mapping) count(field int) float64 {
	if m.blank(field) {
		return 0
	}
	text := m.text(field)
	count, ok := m.Number(m.columns[field])
	switch {
	case ok:
		count *= m.units.of[field]
	case field == fieldGPUs && strings.Contains(text, ":"):
		count, ok = countIn(text[strings.LastIndexByte(text, ':')+1:])
	case m.dialect == slurmDialect:
		least, _, _ := strings.Cut(text, "-") // a request may be a range
		count, ok = countIn(least)
	default:
		count, ok = countIn(text)
	}
	if !ok || count < 0 || count > workload.MaxTasks {
		m.bad = true
		return 0
	}
	return count
}

// countIn reads a count that may end in m for thousandths, as in Kubernetes, or in K for 1024, as in Slurm.
func countIn(text string) (float64, bool) {
	unit := 1.0
	if digits, milli := strings.CutSuffix(text, "m"); milli {
		number, ok := input.Finite(digits)
		return number / 1000, ok && number >= 0
	}
	if digits, kilo := strings.CutSuffix(text, "K"); kilo {
		text, unit = digits, 1024
	}
	number, ok := input.Finite(text)
	return math.Round(number * unit), ok && number >= 0 && number*unit <= workload.MaxTasks
}

// memoryAsked returns the MiB in the column of memory. An amount that ends in c is for each core, and one that ends
// in n for each node: per is then the field that counts those.
func (m *mapping) memoryAsked() (mib float64, per int) {
	const perCoreFlag = 1 << 31 // some releases of Slurm print this bit as part of the number
	text := m.text(fieldMemory)
	amount := strings.TrimRight(text, "cn?")
	if amount == text || m.blank(fieldMemory) {
		return m.memory(fieldMemory, m.units.of[fieldMemory]), 0
	}
	mib, ok := memoryIn(amount, 1)
	m.bad = m.bad || !ok
	switch {
	case strings.HasSuffix(text, "c"):
		return mib, fieldCPUs
	case mib >= perCoreFlag:
		return mib - perCoreFlag, fieldCPUs
	}
	return mib, fieldNodes
}

// trackables are what a job has on all its nodes, as a list of Slurm's trackable resources (TRES) or of PBS's chunks
// gives it.
type trackables struct{ cpus, memory, nodes, gpus float64 }

// tres reads a list such as cpu=12,mem=62.50G,gres/gpu:a40=1. It leaves out the amounts whose columns the user names.
func (m *mapping) tres(field int) (t trackables) {
	if m.blank(field) {
		return t
	}
	typed := 0.0 // GPUs by model, which gres/gpu counts again if it is there
	for item := range strings.SplitSeq(m.text(field), ",") {
		name, amount, ok := strings.Cut(item, "=")
		name = cmp.Or(tresByNumber[name], name)
		switch {
		case name == "cpu" && !m.named[fieldCPUs]:
			t.cpus, ok = countIn(amount)
		case name == "node" && !m.named[fieldNodes]:
			t.nodes, ok = countIn(amount)
		case name == "mem" && !m.named[fieldMemory]:
			t.memory, ok = memoryIn(amount, 1)
		case name == "gres/gpu" && !m.named[fieldGPUs]:
			t.gpus, ok = countIn(amount)
		case strings.HasPrefix(name, "gres/gpu:") && !m.named[fieldGPUs]:
			var count float64
			count, ok = countIn(amount)
			typed += count
		case ok && !strings.HasPrefix(name, "gres/gpu") && !slices.Contains(readOrNoResource, name):
			m.log.leaveOut(name)
		}
		m.bad = m.bad || !ok
	}
	t.gpus = cmp.Or(t.gpus, typed)
	return t
}

// tresByNumber holds the resources that have the same number in every database of Slurm's. GPUs do not.
var tresByNumber = map[string]string{"1": "cpu", "2": "mem", "3": "energy", "4": "node", "5": "billing"}

var readOrNoResource = []string{"cpu", "node", "mem", "billing", "energy", "vmem", "pages", "fs/disk"}

// gres returns the GPUs in a list of generic resources such as gpu:a100:2(IDX:0-1),hbm:0, whose amounts count once
// for each of so many nodes.
func (m *mapping) gres(field int, nodes float64) (gpus float64) {
	const gpuID = "7696487" // some releases of Slurm print the number of the plugin for its name
	if m.blank(field) || m.named[fieldGPUs] || m.text(field) == "(null)" {
		return 0
	}
	for item := range strings.SplitSeq(withoutParentheses(m.text(field)), ",") {
		words := strings.FieldsFunc(item, func(c rune) bool { return c == ':' || c == '/' || c == '=' })
		times := nodes
		if len(words) > 0 && words[0] == "PER_JOB" {
			times = 1
		}
		words = slices.DeleteFunc(words, func(word string) bool {
			return word == "gres" || strings.HasPrefix(word, "PER_")
		})
		if len(words) == 0 {
			continue
		}
		count, stated := countIn(words[len(words)-1])
		if !stated || len(words) == 1 {
			count = 1
		}
		if words[0] == "gpu" || words[0] == gpuID {
			gpus += count * times
		} else if count > 0 {
			m.log.leaveOut("gres/" + words[0])
		}
	}
	return gpus
}

func withoutParentheses(text string) string {
	var kept strings.Builder
	for text != "" {
		before, inside, _ := strings.Cut(text, "(")
		kept.WriteString(before)
		_, text, _ = strings.Cut(inside, ")")
	}
	return kept.String()
}
