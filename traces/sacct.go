package traces

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/internal/lazy"
)

const sacctName = "sacct"

var sacct = Format{
	Name:   sacctName,
	Doc:    "Slurm's accounting records, as sacct prints them or Open XDMoD keeps them",
	Detect: detectSacct,
	Read:   func(r *Reading) error { return r.readJobLog(r.openTable) },
}

// SacctOptions choose among the columns of Slurm's records.
type SacctOptions struct {
	Submit string `default:"submit" oneof:"submit,eligible" doc:"when a job arrives; eligible leaves out the time before Slurm would consider it"`
	Queue  string `default:"partition" oneof:"partition,account,qos" doc:"the column that names a job's queue"`
	Size   string `oneof:"allocated,asked" doc:"a job is as large as it was allocated, or as it asked to be (default: asked under the scheduler slurm)"`
}

const sacctRemedy = "print it with sacct -a -P -X -o " +
	"JobID,User,Partition,Submit,Start,End,Elapsed,NNodes,NCPUS,AllocTRES,Timelimit,State,NodeList"

// slurmNames holds sacct's names of each field, the best first. An option names the queue.
var slurmNames = [tableFields]string{
	fieldID: "JobID JobIDRaw", fieldUser: "User UID", fieldState: "State", fieldCluster: "Cluster",
	fieldSubmit: "Submit Eligible", fieldEligible: "Eligible", fieldStart: "Start", fieldEnd: "End",
	fieldDuration: "ElapsedRaw Elapsed", fieldEstimate: "Timelimit TimelimitRaw TimelimitR", // as padding cuts it
	fieldSuspended: "Suspended", fieldCPUs: "AllocCPUS NCPUS", fieldReqCPUs: "ReqCPUS",
	fieldNodes: "AllocNodes NNodes", fieldReqNodes: "ReqNodes",
	fieldMemory: "ReqMem", fieldAllocTRES: "AllocTRES", fieldReqTRES: "ReqTRES",
	fieldAllocGRES: "AllocGRES", fieldReqGRES: "ReqGRES", fieldPartition: "Partition", fieldHosts: "NodeList",
}

var slurmRead = strings.Fields(strings.Join(slurmNames[:], " "))

// slurmOthers are further fields of sacct.
var slurmOthers = strings.Fields(`Account AdminComment AssocID Comment Constraints Container CPUTime CPUTimeRAW DBIndex
	DerivedExitCode ExitCode Extra FailedNode Flags GID Group JobName Layout Licenses McsLabel NTasks Planned Priority
	QOS QOSRAW QOSREQ Reason Reservation ReservationId Reserved Restarts SubmitLine SystemComment WCKey WCKeyID
	WorkDir`)

// slurmUsage matches the names of the fields that tell what was measured, not what was allocated.
var slurmUsage = lazy.Regexp(
	`^(ave|max|min|tresusage|consumedenergy|cputime|(total|user|system|planned|resv)cpu|reqcpufreq|failednode)`)

var resourceWords = lazy.Regexp(`gpu|gres|tres|mem|cpu|core|node|licen|burst`)

// sacctShape finds a header that may be sacct's; isSlurmHeader decides.
var sacctShape = input.Shape{Unquoted: true, Header: func(names []string) bool {
	return columnIn(names, "JobID|JobIDRaw|NCPUS|AllocCPUS|ReqCPUS|NNodes|AllocTRES|ReqTRES|ElapsedRaw|CPUTimeRAW") >= 0
}}

func detectSacct(f *input.File) bool {
	if keys, _ := f.RecordKeys(); keys != nil {
		return isSacctJSON(f)
	}
	padded, _ := f.Padded()
	return isSlurmHeader(padded) || hasSlurmHeader(f) || headerlessSacct(f) != nil
}

func hasSlurmHeader(f *input.File) bool { return isSlurmHeader(sacctShape.Headings(f)) }

// isSlurmHeader reports whether a table has a column that only Slurm has, or else has Slurm's count of cores or nodes
// among names as sacct writes them. Other tables borrow names such as ncpus.
func isSlurmHeader(headings []string) bool {
	const own = "JobIDRaw|AllocTRES|ReqTRES|AllocGRES|ReqGRES|ElapsedRaw|TimelimitRaw|CPUTimeRAW"
	names := input.ColumnNames(headings)
	if columnIn(names, own) >= 0 {
		return true
	}
	foreign := false
	for i, heading := range headings {
		if names[i] == "" || slurmUsage().MatchString(names[i]) {
			continue
		}
		field := slurmHeading(heading)
		if !strings.EqualFold(field, heading) { // as job_id for JobID
			return false
		}
		foreign = foreign || !slices.Contains(slurmRead, field) && !slices.Contains(slurmOthers, field)
	}
	if foreign { // columns may have been added to sacct's output, which its capitals then show
		isCount := func(heading string) bool {
			return heading == "NCPUS" || heading == "AllocCPUS" || heading == "ReqCPUS"
		}
		return slices.ContainsFunc(headings, isCount) && columnIn(names, "Submit") >= 0
	}
	return columnIn(names, "NCPUS|AllocCPUS|ReqCPUS|NNodes") >= 0
}

// slurmHeading returns a heading as sacct writes it, if it is one of sacct's.
func slurmHeading(heading string) string {
	name := input.ColumnName(heading)
	for _, field := range slices.Concat(slurmRead, slurmOthers) {
		if strings.EqualFold(field, name) {
			return field
		}
	}
	return heading
}

// slurmColumns returns the columns of a field, the best first.
func slurmColumns(names []string, field int, options SacctOptions) (found []column) {
	own := slurmNames[field]
	if field == fieldQueue {
		own = options.Queue
	}
	for name := range strings.FieldsSeq(own) {
		if c := (column{index: input.Column(names, name)}); c.index >= 0 {
			if field == fieldEstimate { // as in sbatch --time
				c.unit = timeUnits["min"]
			}
			found = append(found, c)
		}
	}
	return found
}

// carriesResources reports whether a column's name speaks of what a job was given or asked for.
func carriesResources(name string) bool {
	isRead := slices.ContainsFunc(slurmRead, func(field string) bool { return strings.EqualFold(field, name) })
	return !isRead && resourceWords().MatchString(name) && !slurmUsage().MatchString(name)
}

func (m *mapping) checkSlurmColumns(timed bool) error {
	var missing []string
	if !m.has(fieldSubmit) {
		missing = append(missing, "Submit")
	}
	if !timed {
		missing = append(missing, "Elapsed, nor Start and End")
	}
	if !slices.ContainsFunc([]int{fieldCPUs, fieldReqCPUs, fieldAllocTRES, fieldReqTRES}, m.has) {
		missing = append(missing, "NCPUS or AllocTRES")
	}
	if missing == nil {
		return nil
	}
	if !m.has(fieldID) { // alone it is no obstacle
		missing = append(missing, "JobID")
	}
	return fault.New("these Slurm records cannot be replayed, as they have no %s; %s",
		strings.Join(missing, ", and no "), sacctRemedy)
}
