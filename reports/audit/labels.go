package audit

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/table"
)

// readSharedLabels leaves a.shared nil for a result whose stages have no labels.
func (a *auditor) readSharedLabels() error {
	header, err := table.ReadHeader(a.path("stages"))
	if labels, stated := header.Metadata[table.SharedLabelsKey]; stated {
		a.shared = strings.Split(labels, "|")
	}
	return err
}

// checkLabel wants a container on a node that its stage's label allows. One without a label may also borrow a node
// whose label is shared.
func (a *auditor) checkLabel(r *row) {
	if a.shared == nil || r.stage == masterStage {
		return
	}
	asked, label := r.job.stages[r.stage].label, r.node.label
	switch {
	case asked == "*", asked == label:
	case asked == "" && slices.Contains(a.shared, label):
	case asked != "" && slices.Contains(strings.Split(asked, "|"), label):
	default:
		a.breach(Labels, "%v asks for the label %q, and is on node %q with %q", r, asked, r.node.name, label)
	}
}
