package scenario

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/scenario/hadoop"
	"github.com/planstep/planstep/scenario/slurm"
)

// Changed is what some settings change in a scenario, in its own terms and in those of the real system.
type Changed struct {
	Keys   map[string]string // the new values, by scenario key
	Native []string          // lines for the files of Hadoop or Slurm, if the scenario came from those
}

// Change tells what some settings, with keys of either kind, change in a scenario.
func Change(in Inputs, settings []Setting) (*Changed, error) {
	with := func(settings []Setting) Inputs {
		changed := in
		changed.Settings, changed.Compared = slices.Concat(in.Settings, settings), true
		return changed
	}
	own := slices.DeleteFunc(slices.Clone(settings), func(s Setting) bool { return IsTranslatedKey(s.Key) })
	before, err := Settings(with(own))
	if err != nil {
		return nil, err
	}
	merged, err := Settings(with(settings))
	if err != nil {
		return nil, err
	}
	c := &Changed{Keys: map[string]string{}, Native: []string{}}
	for _, key := range conf.Differences(before, merged) {
		c.Keys[key] = valueText(merged.Find(key))
	}
	for _, setting := range own {
		c.Keys[setting.Key] = valueText(setting.Value)
	}
	after, err := Parse(with(settings))
	if err != nil || !after.translated() {
		return c, err
	}
	files := slices.DeleteFunc(own, func(s Setting) bool { return !slices.Contains(confKeys, s.Key) })
	base, err := Settings(with(files))
	if err != nil {
		return nil, err
	}
	meanTheSame := func(settings []Setting) bool {
		s, err := Parse(with(settings))
		return err == nil && bytes.Equal(s.Text(), after.Text())
	}
	for _, setting := range inNativeTerms(settings, base, meanTheSame) {
		c.Native = append(c.Native, nativeLine(setting))
	}
	return c, nil
}

func valueText(value *conf.Node) string {
	if value == nil {
		return "null"
	}
	return value.String()
}

// inNativeTerms gives settings the keys from which the scenario's own came. The real systems have units of their own,
// so a value is taken only if the settings then still mean the same. Those that fail alone are tried together, since
// the capacities of siblings must add up.
func inNativeTerms(settings []Setting, base *conf.Node, meanTheSame func([]Setting) bool) []Setting {
	settings, together := slices.Clone(settings), slices.Clone(settings)
	for i, setting := range settings {
		key := likelyProperty(setting.Key)
		if node := base.Find(setting.Key); node != nil && IsTranslatedKey(node.At.Name) {
			key, together[i].Key = node.At.Name, node.At.Name
		}
		if key == "" {
			continue
		}
		for _, text := range inUnits(setting.Value.Text) {
			settings[i] = Setting{key, conf.NewScalar(text, setting.Value.At)}
			if meanTheSame(settings) {
				together[i] = settings[i]
				break
			}
			settings[i] = setting
		}
	}
	if meanTheSame(together) {
		return together
	}
	return settings
}

// likelyProperty returns what the Capacity Scheduler most likely calls a key of a queue, for one that its file does not
// state. It is empty for other keys.
func likelyProperty(key string) string {
	path, ofQueue := strings.CutPrefix(key, "queues.")
	dot := strings.LastIndex(path, ".")
	if !ofQueue || dot < 0 {
		return ""
	}
	name := strings.NewReplacer("max_", "maximum-", "min_", "minimum-", "_", "-").Replace(path[dot:])
	return "yarn.scheduler.capacity.root." + strings.TrimPrefix(path[:dot], "root.") + name
}

// inUnits returns a value as it is, and as a number of the units in which the real systems count times and shares.
func inUnits(text string) []string {
	texts := []string{text}
	var time cluster.Time
	if time.UnmarshalText([]byte(text)) == nil {
		for _, unit := range []cluster.Time{1, cluster.Second, cluster.Minute} {
			texts = append(texts, strconv.FormatFloat(float64(time)/float64(unit), 'f', -1, 64))
		}
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		for _, scaled := range []float64{number * 100, number / 100} {
			texts = append(texts, strconv.FormatFloat(scaled, 'g', 12, 64))
		}
	}
	return texts
}

func nativeLine(s Setting) string {
	switch {
	case !IsTranslatedKey(s.Key):
		return fmt.Sprintf("(no single line there gives %s=%s)", s.Key, s.Value)
	case hadoop.IsKey(s.Key):
		return "<property><name>" + html.EscapeString(s.Key) + "</name><value>" + html.EscapeString(s.Value.Text) +
			"</value></property>"
	case slurm.IsParameter(s.Key):
		return "SchedulerParameters=...," + s.Key + "=" + s.Value.Text
	}
	return s.Key + "=" + s.Value.Text
}
