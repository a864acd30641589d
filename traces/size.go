package traces

import (
	"fmt"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

// MiB is an amount of data, which is written as memory is.
type MiB float64

// UnmarshalText reads an amount such as 128Mi.
func (m *MiB) UnmarshalText(text []byte) error {
	amount, err := cluster.ParseAmount("memory", string(text))
	if amount.Unit != "" {
		return fmt.Errorf("%v is a percentage; give an amount such as 128Mi", amount)
	}
	*m = MiB(amount.Value)
	return err
}

// sizeOf returns the size that has those of the amounts which are not 0.
func sizeOf(memory, vcores, gpu float64) cluster.Size {
	size := cluster.Size{{Type: "memory", Value: memory}, {Type: "vcores", Value: vcores}, {Type: "gpu", Value: gpu}}
	return slices.DeleteFunc(size, func(amount cluster.Amount) bool { return amount.Value == 0 })
}

// larger returns the size, raised to the amounts.
func larger(size cluster.Size, amounts ...cluster.Amount) cluster.Size {
	for _, amount := range amounts {
		amount.Value = min(amount.Value, cluster.MaxAmount)
		if have, _ := size.Get(amount.Type); amount.Value > have.Value {
			size = size.With(amount)
		}
	}
	return size
}

func oneCore(memory float64, label string) workload.Container {
	return workload.Container{Size: sizeOf(min(math.Round(max(0, memory)), cluster.MaxAmount), 1, 0), Label: label}
}

// processorGang returns a stage of so many one-core containers that start together.
func processorGang(processors int) workload.Stage {
	return workload.Stage{Count: processors, Gang: workload.WholeStage, Container: oneCore(0, "")}
}

// gangOver returns a gang of one container per node, which share the job's total equally. Whole cores and GPUs stay
// whole.
func (r *Reading) gangOver(at fault.Place, nodes int, total cluster.Size) workload.Stage {
	stage, uneven := workload.Stage{Count: nodes, Gang: workload.WholeStage}, false
	for _, amount := range total {
		share := amount.Value / float64(nodes)
		if amount.Type != "memory" && amount.Value == math.Trunc(amount.Value) && share != math.Trunc(share) {
			share, uneven = math.Ceil(share), true
		}
		stage.Size = append(stage.Size, cluster.Amount{Type: amount.Type, Value: share})
	}
	if uneven {
		r.Repair(at, "uneven share per node rounded up")
	}
	return stage
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
