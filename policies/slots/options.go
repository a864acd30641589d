package slots

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/internal/heartbeat"
)

// Options are the scheduler's keys in a scenario.
type Options struct {
	Map              SlotOptions  `doc:"the map slots"`
	Reduce           SlotOptions  `doc:"the reduce slots"`
	ReducePercent    float64      `default:"33" min:"0" max:"100" doc:"where slots come from the node size, the part of them that is for reduces"`
	Calculator       string       `default:"dominant" oneof:"dominant,memory" doc:"dominant: a task takes a slot for each vcore too, and must fit its node in every type; memory: slots alone decide, as in Hadoop"`
	SlowStart        float64      `default:"0.05" min:"0" max:"1" doc:"the share of a job's maps that must finish before its reduces start, where a stage states none"`
	LocalityWait     float64      `default:"1" min:"0" doc:"offers that a map passes up before it leaves its racks, per unfinished map; 1 stands for the share of the nodes that it prefers"`
	MapsAfterOffRack *int         `min:"0" doc:"local maps that may follow an off-rack one in a heartbeat (default: any number of either)"`
	MaxSystemJobs    *int         `min:"1" doc:"jobs that may be started at once, shared out by the queues' capacities and min_user_percent"`
	StartInterval    cluster.Time `doc:"waiting jobs are started at multiples of this; 0 is at once"`
	heartbeat.UserLimits
	heartbeat.OrderOptions
	heartbeat.GuardOptions
}

// SlotOptions describe the slots of one type.
type SlotOptions struct {
	Slots        *int    `min:"0" max:"1000000000" doc:"slots on each node whose group states none (default: from the node size)"`
	Memory       *Memory `doc:"of one slot (default: from the node size); with -1 every task takes one slot"`
	MaxMemory    *Memory `doc:"a job with a larger task, or one without memory, is rejected; with -1 every task takes one slot"`
	PerHeartbeat *int    `min:"1" doc:"tasks that one heartbeat may start (default: as many as fit)"`
}

// Memory is a number of MiB, or unset.
type Memory int64

const unset Memory = -1

// UnmarshalText reads an amount such as 2Gi. As in Hadoop, any negative number is unset.
func (m *Memory) UnmarshalText(text []byte) error {
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && n < 0 {
		*m = unset
		return nil
	}
	amount, err := cluster.ParseAmount("memory", string(text))
	if err == nil && (amount.Unit != "" || amount.Value < 1) {
		err = fmt.Errorf("%s is no size for a slot or a task; give at least 1 MiB, or -1 to switch memory matching off",
			fault.Quote(string(text)))
	}
	*m = Memory(math.Floor(amount.Value))
	return err
}

// matchesMemory reports whether tasks take slots by their size, which they do unless one of the four limits is unset.
func (o *Options) matchesMemory() bool {
	for _, limit := range []*Memory{o.Map.Memory, o.Map.MaxMemory, o.Reduce.Memory, o.Reduce.MaxMemory} {
		if limit != nil && *limit == unset {
			return false
		}
	}
	return true
}

func (o *Options) limitsHeartbeats() bool {
	return o.Map.PerHeartbeat != nil || o.Reduce.PerHeartbeat != nil || o.MapsAfterOffRack != nil
}

func (o *Options) dominant() bool { return o.Calculator == "dominant" }

func (o *Options) ofKind(kind int) *SlotOptions {
	if kind == maps {
		return &o.Map
	}
	return &o.Reduce
}
