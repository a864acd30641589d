package slurm

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/policies/slurm/accounts"
	"github.com/planstep/planstep/policies/slurm/priority"
	"github.com/planstep/planstep/sim"
)

// Options are the scheduler's keys in a scenario. Each is named after its setting in slurm.conf.
type Options struct {
	Quirks bool `default:"false" doc:"copy Slurm where it surprises: earlier jobs' GPUs steer the choice of nodes, and backfill forecasts by batches of ends"`
	SelectOptions
	MemoryOptions
	MainPassOptions
	BackfillOptions
	PreemptOptions

	Order order.Setting[*sim.Job] `default:"slurm" doc:"the order of the jobs within a tier: slurm is by their priorities; or another name, or a formula"`

	Priority   priority.Options `doc:"how Slurm computes a job's priority"`
	Accounting accounts.Options `doc:"accounts, QOS and their limits"`

	EnforcePartLimits string       `default:"no" oneof:"no,any,all" doc:"a job is rejected unless it is within the limits of any, or all, of its partitions; with no it waits for ever"`
	OverTimeLimit     cluster.Time `doc:"how long a job may outlive its limit"`
	KillWait          cluster.Time `default:"30s" doc:"how much longer backfill expects a job to take that is past its limit"`

	Nodes            []NodeOptions      `doc:"what Slurm knows of nodes beyond their size; each entry is a NodeName line"`
	Partitions       []PartitionOptions `doc:"the partitions (default: each queue, with all nodes)"`
	DefaultPartition string             `doc:"the partition of the jobs that name none"`
}

// SelectOptions say what a job is allocated on a node (SelectType and SelectTypeParameters).
type SelectOptions struct {
	Select      string `default:"cons_tres" oneof:"cons_tres,cons_res,linear" doc:"jobs share nodes, or under linear each has whole nodes"`
	Consumable  string `default:"core" oneof:"core,cpu" doc:"a job is billed all threads of its cores (CR_Core), or the CPUs that it asks for (CR_CPU)"`
	CountMemory bool   `default:"true" doc:"memory is allocated too (CR_Core_Memory, CR_CPU_Memory)"`
	LLN         bool   `key:"lln" default:"false" doc:"take the least loaded nodes in every partition (CR_LLN)"`
}

// MemoryOptions are the defaults and limits of memory, of the cluster or of one partition.
type MemoryOptions struct {
	DefMemPerCPU  int64 `key:"def_mem_per_cpu" min:"0" max:"1099511627776" doc:"MiB for each CPU of a job that asks for no memory"`
	DefMemPerNode int64 `min:"0" max:"1099511627776" doc:"MiB on each node for such a job"`
	MaxMemPerCPU  int64 `key:"max_mem_per_cpu" min:"0" max:"1099511627776" doc:"a job that asks for more MiB for each CPU is given more CPUs"`
	MaxMemPerNode int64 `min:"0" max:"1099511627776" doc:"the most MiB that a job may ask for on a node"`
}

// MainPassOptions are the SchedulerParameters of the main pass.
type MainPassOptions struct {
	BatchSchedDelay   cluster.Time `default:"3s" doc:"the least time between two main passes"`
	SchedInterval     cluster.Time `default:"60s" min:"1" doc:"the time between two main passes over the whole queue"`
	DefaultQueueDepth int          `default:"100" min:"0" doc:"jobs that the other main passes try"`
	PartitionJobDepth int          `min:"0" doc:"jobs of one partition that a main pass tries; 0 is any number"`
	Defer             bool         `default:"false" doc:"a submission tests no other job's dependencies, which may put off when those begin to age"`
	SchedMaxJobStart  int          `min:"0" doc:"jobs that a main pass may start; 0 is any number"`
}

// BackfillOptions are the SchedulerParameters of backfill.
type BackfillOptions struct {
	Backfill          bool         `default:"true" doc:"false is sched/builtin, or bf_interval=-1"`
	BfInterval        cluster.Time `default:"30s" min:"1" doc:"the least time between two backfill passes"`
	BfWindow          cluster.Time `default:"24h" min:"1" doc:"how far ahead backfill books nodes"`
	BfResolution      cluster.Time `default:"60s" min:"1" doc:"bookings begin and end at multiples of this"`
	BfMaxJobTest      int          `default:"500" min:"1" doc:"jobs that a backfill pass tests"`
	BfNodeSpaceSize   int          `min:"0" doc:"slots of its timeline at which a pass stops (default: bf_max_job_test)"`
	BfMaxJobUser      int          `min:"0" doc:"jobs of one user that a pass tries; 0 is any number"`
	BfMaxJobPart      int          `min:"0" doc:"jobs of one partition that a pass tries; 0 is any number"`
	BfMaxJobUserPart  int          `min:"0" doc:"jobs of one user in one partition that a pass tries; 0 is any number"`
	BfMaxJobStart     int          `min:"0" doc:"jobs that a pass may start; 0 is any number"`
	BfMaxJobArrayResv int          `default:"20" min:"0" doc:"tasks of one array for which a pass books nodes; at 0 it passes over arrays"`
}

func (o *BackfillOptions) limitsTries() bool {
	return o.BfMaxJobUser > 0 || o.BfMaxJobPart > 0 || o.BfMaxJobUserPart > 0
}

// PreemptOptions say which jobs give way to others.
type PreemptOptions struct {
	PreemptType string `default:"none" oneof:"none,partition_prio,qos" doc:"a job may preempt those of a lower tier, or those that its QOS names"`
	PreemptMode string `default:"off" oneof:"off,cancel,requeue" doc:"what becomes of a preempted job, unless its partition or its QOS says"`
	JobRequeue  bool   `default:"true" doc:"jobs may be requeued; if not, preemption and the loss of a node end them"`
}

// NodeOptions describe some of the cluster's nodes. A node's vcores are its CPUs, and its memory is what jobs can have.
type NodeOptions struct {
	Names        string   `key:"names,required" doc:"the nodes, as a list of hosts such as n[0-15],big1"`
	Threads      int      `default:"1" min:"1" max:"1024" doc:"CPUs of one core; jobs never share a core"`
	MemSpecLimit int64    `min:"0" max:"1099511627776" doc:"MiB that RealMemory has beyond the node's memory"`
	Features     []string `doc:"what a job's --constraint can ask for"`
	Weight       int      `default:"1" min:"0" max:"4294967295" doc:"nodes of lower weight are taken first"`
	GPUTypes     []GPUs   `key:"gpu_types" doc:"the types of the node's GPUs"`
	Down         bool     `doc:"the nodes take no job, as with State=DOWN or DRAIN"`
}

// GPUs are a number of GPUs of one type.
type GPUs struct {
	Type  string `key:"type,required" doc:"as in a100"`
	Count int    `default:"1" min:"1" max:"65536" doc:"on each node"`
}

// PartitionOptions are a PartitionName line.
type PartitionOptions struct {
	Name         string        `key:"name,scalar,required" doc:"the queue that its jobs name"`
	Nodes        *string       `doc:"its nodes, as a list of hosts (default: all)"`
	State        string        `default:"up" oneof:"up,down,drain,inactive" doc:"down: its jobs wait for ever; drain, inactive: they are rejected"`
	PriorityTier int           `default:"1" min:"0" max:"65533" doc:"jobs of a higher tier come first, whatever their priority"`
	MaxTime      *cluster.Time `doc:"the longest limit that a job may have"`
	DefaultTime  *cluster.Time `doc:"the limit of a job that states none (default: max_time)"`
	MinNodes     int           `min:"0" doc:"the fewest nodes that a job may ask for"`
	MaxNodes     *int          `min:"0" doc:"the most"`
	Exclusive    bool          `doc:"each job has whole nodes (OverSubscribe=EXCLUSIVE)"`
	LLN          bool          `key:"lln" doc:"take the least loaded nodes"`
	MemoryOptions
	PreemptMode string `oneof:"off,cancel,requeue" doc:"what becomes of its jobs when they are preempted (default: the scheduler's)"`

	PriorityJobFactor int                `default:"1" min:"0" max:"65533" doc:"its factor in its jobs' priority"`
	QOS               string             `key:"qos" doc:"the QOS whose limits apply to all its jobs"`
	BillingWeights    map[string]float64 `min:"0" doc:"what a unit of cpu, mem (MiB), node or gres/gpu costs (default: a CPU costs 1)"`
}
