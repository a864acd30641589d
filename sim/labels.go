package sim

import (
	"cmp"
	"slices"
)

// labelDefaults are the cluster's settings for the requests that name no label, less the labels that no node has.
type labelDefaults struct {
	ofMasters string
	borrowing string // allows the nodes without a label and the shared ones, as in "|core"; empty if none are shared
}

// readLabelSettings follows the making of the partitions.
func (f *fleet) readLabelSettings() {
	e := f.engine
	if e.rules.IgnoreLabels {
		return
	}
	settings := e.cfg.Cluster.LabelSettings
	for _, p := range f.partitions[1:] {
		if slices.Contains(settings.SharedLabels, p.label) {
			p.shared = true
			f.labels.borrowing += "|" + p.label
		}
		if p.label == settings.MasterLabel {
			f.labels.ofMasters = p.label
		}
	}
	for _, label := range settings.SharedLabels {
		if !slices.ContainsFunc(f.partitions, func(p *Partition) bool { return p.shared && p.label == label }) {
			e.Warn("cluster.shared_labels has %q, which is no node's label; give it to some nodes, or remove it", label)
		}
	}
	if f.labels.ofMasters != settings.MasterLabel {
		e.Warn("masters are to run on nodes with the label %q, but no node has it, so that is ignored; "+
			"give it to some under cluster.nodes", settings.MasterLabel)
	}
}

// labelFor returns the label of a request that names one or none (Hadoop: RMAppManager.validateAndCreateResourceRequest,
// SchedulerUtils.normalizeNodeLabelExpressionInRequest).
func (r *Request) labelFor(named string) string {
	e := r.engine
	ofMaster, borrowing := "", e.fleet.labels.borrowing
	if r.IsMaster() {
		ofMaster = e.fleet.labels.ofMasters
		if !e.cfg.Cluster.MastersBorrow {
			borrowing = ""
		}
	}
	return cmp.Or(named, ofMaster, r.job.queue.defaultLabel, borrowing)
}

// Shared reports whether the partition's label is not exclusive, so that requests without one may borrow its nodes.
func (p *Partition) Shared() bool { return p.shared }

// Borrows reports whether a request has no label of its own, and may use the shared partitions too.
func (r *Request) Borrows() bool {
	return r.shape.label != "" && r.shape.label == r.engine.fleet.labels.borrowing
}
