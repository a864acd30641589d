package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

var alibabaGPU = Format{
	Name: "alibaba-gpu-2023", Doc: "the pod lists of Alibaba's GPU trace of 2023",
	Detect: alibabaPods.matches, Read: readAlibabaPods,
}

var alibabaGPUNodes = Format{
	Name: "alibaba-gpu-2023-nodes", Doc: "the node lists of Alibaba's GPU trace of 2023", Machines: true,
	Detect: alibabaNodes.matches, Read: readAlibabaNodes,
}

var alibabaPods = schema{
	columns: strings.Fields(`name? cpu_milli memory_mib num_gpu gpu_milli gpu_spec? qos? pod_phase?
		creation_time deletion_time scheduled_time`),
	signature: strings.Fields("cpu_milli num_gpu gpu_milli"),
}

// mostGPUs bounds the GPUs of a pod or a node.
const mostGPUs = 1 << 16

var alibabaNodes = schema{columns: strings.Fields("sn cpu_milli memory_mib gpu model?")}

// sharedGPUs states a cluster whose GPUs are devices, each of which holds shares that add up to at most 1.
func (r *Reading) sharedGPUs() *machineSet {
	nodes := r.newMachineSet().asCluster()
	nodes.spec.Resources = []cluster.Type{{Name: "vcores", Fractional: true}, {Name: "gpu", Devices: true}}
	return nodes
}

func readAlibabaPods(r *Reading) error {
	const name, cpu, memory, gpus, share, models, qos, phase = 0, 1, 2, 3, 4, 5, 6, 7
	const created, deleted, scheduled = 8, 9, 10
	r.sharedGPUs()
	columns := alibabaPods
	if r.Settings.Untimed {
		columns.columns = columns.columns[:created]
	}
	return columns.read(r, func(row *row) string {
		stage := workload.Stage{Count: 1}
		stage.Size = sizeOf(row.within(memory, 0, cluster.MaxAmount), row.within(cpu, 0, cluster.MaxAmount)/1000,
			float64(row.whole(gpus, mostGPUs))*row.within(share, 0, 1000)/1000)
		submit, start, end := cluster.Time(0), cluster.Time(0), cluster.Second
		if !r.Settings.Untimed {
			submit, start, end = row.seconds(created), row.seconds(scheduled), row.seconds(deleted)
		}
		switch {
		case r.Settings.Untimed && row.bad:
			return notANumber
		case r.Settings.Untimed:
		case row.blank(scheduled):
			return neverRan
		case row.bad || row.blank(created) || row.blank(deleted) || submit < 0:
			return notANumber
		case end < start:
			return endsEarly
		}
		if len(stage.Size) == 0 {
			return noRequest
		}
		allowed := strings.FieldsFunc(row.text(models), func(c rune) bool { return c == '|' })
		slices.Sort(allowed)
		stage.Label = cmp.Or(strings.Join(slices.Compact(allowed), "|"), "*")
		stage.Duration.Each = r.lasting(row.Place(), end-start)
		job := workload.Job{ID: row.text(name), Submit: submit, Queue: row.text(qos), Stages: []workload.Stage{stage}}
		if !r.Settings.Untimed {
			job.Logged = workload.NewLog(submit, start, end, logState(row.text(phase)))
		}
		r.Add(&job, row.Place())
		return ""
	})
}

func readAlibabaNodes(r *Reading) error {
	const name, cpu, memory, gpus, model = 0, 1, 2, 3, 4
	nodes := r.sharedGPUs()
	return alibabaNodes.read(r, func(row *row) string {
		size := sizeOf(row.within(memory, 0, cluster.MaxAmount), row.within(cpu, 0, cluster.MaxAmount)/1000,
			float64(row.whole(gpus, mostGPUs)))
		if row.bad {
			return notANumber
		}
		return nodes.add(row.Place(), cluster.NodeGroup{Name: row.text(name), Label: row.text(model), Size: size})
	})
}
