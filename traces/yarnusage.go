package traces

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// An appUsage is all that a ResourceManager tells of an application's containers.
type appUsage struct {
	run                float64      // seconds from its launch to its end
	vcores, memory     float64      // in vcore-seconds and MiB-seconds, with those of the master
	others             cluster.Size // likewise, such as GPU-seconds
	label, masterLabel string
	unmanaged          bool // its master ran outside the cluster
}

const (
	// usualMaster is the MiB to which YARN rounds the default masters of both MapReduce and Spark.
	usualMaster = 2048
	// mostDevices is how many GPUs a task is believed to have. If it would need more, the master had them.
	mostDevices = 16
)

// containers returns a master and stages of one-core containers that use the application's resource-seconds within its
// run time. The master has the memory of stated, if that gives any.
func (u appUsage) containers(stated cluster.Size) (*workload.Master, []workload.Stage) {
	// A master has at least one vcore, so an application with fewer vcore-seconds than seconds waited for the rest.
	masterTime := min(u.run, u.vcores)
	if u.unmanaged {
		masterTime = 0
	}
	taskTime, mean := u.vcores-masterTime, u.memory/u.vcores
	if taskTime < 0.001 {
		taskTime = 0
	}
	masterMemory, taskMemory := mean, mean
	if masterTime > 0 && taskTime > 0 {
		usual, _ := sizeOf(usualMaster, 0, 0).With(stated...).Get("memory")
		taskMemory = min((u.memory-min(usual.Value, mean)*masterTime)/taskTime, 2*mean)
		masterMemory = (u.memory - taskMemory*taskTime) / masterTime
	}
	master := &workload.Master{Container: oneCore(masterMemory, u.masterLabel)}
	var stages []workload.Stage
	for _, seconds := range u.others {
		if seconds.Value > mostDevices*taskTime && masterTime > 0 {
			mean := cluster.Amount{Type: seconds.Type, Value: math.Round(seconds.Value / masterTime)}
			master.Size = larger(master.Size, mean)
			continue
		}
		each, task := math.Ceil(seconds.Value/max(taskTime, 1)), oneCore(taskMemory, u.label)
		task.Size = larger(task.Size, cluster.Amount{Type: seconds.Type, Value: each})
		stages = append(stages, u.block(task, seconds.Value/each))
		taskTime -= seconds.Value / each
	}
	if taskTime >= 0.001 {
		stages = append(stages, u.block(oneCore(taskMemory, u.label), taskTime))
	}
	if u.unmanaged {
		return nil, stages
	}
	master.Linger = fromSeconds(masterTime)
	for _, stage := range stages {
		master.Linger = max(0, min(master.Linger, fromSeconds(masterTime)-stage.Duration.Each))
	}
	return master, stages
}

// block returns the fewest equal tasks that last so many seconds in all, and fit within the run time.
func (u appUsage) block(task workload.Container, seconds float64) workload.Stage {
	count := min(math.Ceil(seconds/u.run), workload.MaxTasks)
	stage := workload.Stage{Count: int(count), Container: task}
	stage.Duration.Each = fromSeconds(seconds / count)
	return stage
}
