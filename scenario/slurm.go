package scenario

import (
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/hostlist"
	"github.com/planstep/planstep/scenario/slurm"
)

// mergeSlurm lays the translation of Slurm's files over the scenario file.
func (s *Scenario) mergeSlurm() error {
	paths, overrides := s.Inputs.SlurmConf, &conf.Node{Kind: conf.Map}
	nodes := s.Tree.Find("cluster.size.nodes")
	for _, setting := range s.Inputs.Settings {
		switch {
		case slurm.IsKey(setting.Key) && len(paths) == 0:
			return fault.At(setting.Value.At,
				"this is one of Slurm's keys; give its files with --slurm-conf, or use a scenario key")
		case slurm.IsKey(setting.Key):
			overrides.Delete(setting.Key) // the last one wins, in any letter case
			overrides.Put(setting.Key, setting.Value.Clone())
		case setting.Key == "cluster.size.nodes":
			nodes = setting.Value
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if len(s.Inputs.HadoopConf) > 0 {
		return fault.New("a cluster has one scheduler; give --slurm-conf or --hadoop-conf, not both")
	}
	translation, err := slurm.Read(paths, overrides)
	if err != nil {
		return err
	}
	if count, _ := strconv.Atoi(nodes.Name()); count > 0 { // any other value is refused later
		if err := translation.Resize(count); err != nil {
			return fault.At(nodes.At, "%v", err)
		}
	}
	s.sources = translation.Paths
	s.Warnings = append(s.Warnings, translation.Warnings...)
	s.adopt(translation.Tree)
	return nil
}

// checkPartitions refuses to drop Slurm's partitions where they keep jobs off some nodes. The starts under logged are
// the log's anyway.
func (s *Scenario) checkPartitions(scheduler string, partitions *conf.Node) error {
	if partitions == nil || scheduler == "slurm" || scheduler == "logged" {
		return nil
	}
	all := 0
	for _, group := range s.Doc.Cluster.Nodes {
		all += group.Count
	}
	for _, partition := range partitions.Items {
		list := partition.Get("nodes")
		if list == nil {
			continue
		}
		hosts, err := hostlist.Expand(list.Text)
		if err != nil || len(slices.Compact(slices.Sorted(slices.Values(hosts)))) < all {
			return fault.At(list.At, "partition %s has only some of the nodes, but scheduler %s would run its jobs on any; "+
				"keep slurm and vary SchedulerType or PriorityType, or open all nodes to all jobs with "+
				"--set 'scheduler.partitions=[]'", fault.Quote(partition.Name()), scheduler)
		}
	}
	return nil
}
