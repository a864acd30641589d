package scenario

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/scenario/hadoop"
)

// mergeHadoop lays the translation of Hadoop's files over the scenario file.
func (s *Scenario) mergeHadoop() error {
	wanted, overrides := "", &conf.Node{Kind: conf.Map}
	for _, setting := range s.Inputs.Settings {
		switch {
		case hadoop.IsKey(setting.Key) && len(s.Inputs.HadoopConf) == 0:
			return fault.At(setting.Value.At,
				"this is one of Hadoop's keys; give its files with --hadoop-conf, or use a scenario key")
		case hadoop.IsKey(setting.Key):
			overrides.Put(setting.Key, setting.Value.Clone())
		case setting.Key == "scheduler" || setting.Key == "scheduler.name":
			wanted = strings.ToLower(setting.Value.Name())
		}
	}
	if len(s.Inputs.HadoopConf) == 0 {
		return nil
	}
	files, err := hadoop.Read(s.Inputs.HadoopConf, overrides)
	if err != nil {
		return err
	}
	if named := s.Tree.Get("scheduler"); wanted == "" && named != nil && files.Scheduler() == "" {
		wanted = strings.ToLower(named.Name())
	}
	s.hadoop, err = files.Translate(wanted)
	if err != nil {
		return err
	}
	s.sources = files.Paths()
	s.Warnings = append(s.Warnings, s.hadoop.Warnings...)
	s.adopt(s.hadoop.Tree)
	s.sizeNodesAsHadoop()
	return nil
}

// sizeNodesAsHadoop gives nodes the node manager's size wherever the scenario states none.
func (s *Scenario) sizeNodesAsHadoop() {
	size, groups := s.hadoop.NodeSize, s.Tree.Find("cluster.nodes")
	if groups == nil {
		if stated(size) && s.Tree.Find("cluster.file") == nil && s.Tree.Find("cluster.size.node") == nil {
			_ = s.Tree.Set("cluster.size.node", size) // a cluster section that is no map is refused when it is decoded
		}
		return
	}
	for _, group := range append([]*conf.Node{groups}, groups.Items...) {
		if group.Kind == conf.Map && group.Get("memory") == nil && group.Get("vcores") == nil {
			s.overlay(group, size, "cluster.nodes.")
		}
	}
}

// followHeartbeat returns the time between a node's heartbeats. Where that depends on the nodes, it becomes the step
// too, unless the user has stated one.
func (s *Scenario) followHeartbeat() cluster.Time {
	if s.hadoop.HeartbeatFor == nil {
		return s.hadoop.Heartbeat
	}
	nodes := 0
	for _, group := range s.Doc.Cluster.Nodes {
		nodes += min(group.Count, cluster.MaxNodes) // more are refused later
	}
	heartbeat := s.hadoop.HeartbeatFor(nodes)
	if step := s.Tree.Get("step"); step == nil || !stated(step) {
		s.Doc.Step = heartbeat
	}
	return heartbeat
}

// conformToHadoop warns where the scenario departs from what Hadoop could do, and takes from the nodes the types that
// Hadoop does not know of.
func (s *Scenario) conformToHadoop() {
	if s.hadoop == nil {
		return
	}
	if heartbeat := s.followHeartbeat(); s.Doc.Step != heartbeat {
		s.warn("the step is %v, but nodes send a heartbeat every %v; results will differ from Hadoop's", s.Doc.Step,
			heartbeat)
	}
	labelled, ignored := false, []string{}
	groups := slices.Clone(s.Doc.Cluster.Nodes)
	for i := range groups {
		labelled = labelled || groups[i].Label != ""
		groups[i].Size = groups[i].Size[:0:0]
		for _, amount := range s.Doc.Cluster.Nodes[i].Size {
			if slices.Contains(s.hadoop.Types, amount.Type) {
				groups[i].Size = append(groups[i].Size, amount)
			} else if amount.Value > 0 && !slices.Contains(ignored, amount.Type) {
				ignored = append(ignored, amount.Type)
				s.warn("the nodes' %s is ignored, as Hadoop's files do not declare it in yarn.resource-types",
					amount.Type)
			}
		}
	}
	s.Doc.Cluster.Nodes = groups
	s.Doc.Cluster.Resources = slices.DeleteFunc(slices.Clone(s.Doc.Cluster.Resources),
		func(t cluster.Type) bool { return slices.Contains(ignored, t.Name) })
	if spec := &s.Doc.Cluster.Spec; labelled && spec.MasterLabel != "" && spec.SharedLabels == nil {
		s.warn("Hadoop's files do not tell whether the label %q is exclusive, so only masters run on its nodes; "+
			"if tasks may too, as on EMR, set cluster.shared_labels=[%[1]s], and otherwise set that to []", spec.MasterLabel)
	}
	if labelled && !s.hadoop.Labels && s.Doc.Scheduler.Name() == "capacity" {
		s.warn("some nodes have labels, which Hadoop would refuse without yarn.node-labels.enabled; they are honoured here")
	}
}

// trustLoggedQueues turns off the strict names that Hadoop's files bring, if the jobs come from a log. Its reader has
// taken "root." off the paths, so a bare name there is that of a child of the root.
func (s *Scenario) trustLoggedQueues() error {
	strict := s.Tree.Find("scheduler.strict_names")
	if trace := s.Trace(); trace == nil || trace.Report.Format == "native" || strict == nil || stated(strict) ||
		s.Doc.Scheduler.Get("strict_names") == nil {
		return nil
	}
	s.Doc.Scheduler.Put("strict_names", conf.NewScalar("false", strict.At))
	return s.choose(registry.Scheduler, &s.Doc.Scheduler, "", nil)
}
