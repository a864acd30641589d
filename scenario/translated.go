package scenario

import (
	"slices"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/scenario/hadoop"
	"github.com/planstep/planstep/scenario/slurm"
)

// IsTranslatedKey reports whether a key is Hadoop's or Slurm's, and not a scenario's. Its value is plain text.
func IsTranslatedKey(key string) bool { return hadoop.IsKey(key) || slurm.IsKey(key) }

// adopt lays the translation of a real system's files over the scenario file.
func (s *Scenario) adopt(translation *conf.Node) {
	for _, seam := range registry.Seams {
		if theirs := translation.Get(string(seam)); theirs != nil {
			theirs.Expand()
			if ours := s.Tree.Get(string(seam)); ours != nil {
				ours.Expand()
			}
			s.switched = append(s.switched, seam)
		}
	}
	s.overlay(s.Tree, translation.Clone(), "")
}

// overlay puts a system's values into ours. What its files state replaces the scenario's; its defaults only fill gaps.
func (s *Scenario) overlay(ours, theirs *conf.Node, path string) {
	system := "Hadoop"
	if s.hadoop == nil {
		system = "Slurm"
	}
	for i, key := range theirs.Keys {
		switch mine, value := ours.Get(key), theirs.Items[i]; {
		case mine == nil:
			ours.Put(key, value)
		case mine.Kind == conf.Map && value.Kind == conf.Map:
			s.overlay(mine, value, path+key+".")
		case stated(value):
			if mine.String() != value.String() {
				s.warn("%v: %s%s is replaced by what %s's files say; use --set to override those", mine.At, path, key,
					system)
			}
			ours.Put(key, value)
		}
	}
}

// stated reports whether a file or a flag gave a value, or any below it.
func stated(n *conf.Node) bool {
	return !slices.Contains([]string{"", hadoop.Default, slurm.Default}, n.At.File) ||
		slices.ContainsFunc(n.Items, stated)
}

// fromFiles reports whether a real system's files gave a value, or any below it.
func (s *Scenario) fromFiles(n *conf.Node) bool {
	return slices.Contains(s.sources, n.At.File) || slices.ContainsFunc(n.Items, s.fromFiles)
}

// translated reports whether a real system's files gave settings.
func (s *Scenario) translated() bool { return len(s.Inputs.HadoopConf)+len(s.Inputs.SlurmConf) > 0 }

// OriginalName returns what Hadoop or Slurm calls the setting at a scenario key, if it came from there.
func (s *Scenario) OriginalName(key string) string {
	if node := s.Tree.Find(key); node != nil {
		return node.At.Name
	}
	return ""
}
