package charts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
	"github.com/planstep/planstep/reports/split"
)

// A Selection is the part of a result to draw, and how. The zero value is all of it.
type Selection struct {
	From, To cluster.Time // To is 0 for the end of the run
	Queues   []string     // a parent stands for the queues below it
	Resource string       // the only one to show; the charts that show one anyway take the busiest if it is empty
	Charts   []string     // by name
	Shown    []string     // metrics
	Percent  bool         // utilization is a share of the capacity
	Labels   []string     // each as in OLD=NEW

	By    split.Rule
	Split *reports.Split // the groups of the selected jobs by that rule, if there is one
}

func (s Selection) windowed() bool { return s.From > 0 || s.To > 0 }

func (s Selection) contains(t cluster.Time) bool { return t >= s.From && (s.To == 0 || t < s.To) }

func (s Selection) containsQueue(queue string) bool {
	return len(s.Queues) == 0 || slices.ContainsFunc(s.Queues, func(parent string) bool {
		return isWithin(queue, parent)
	})
}

// measures reports whether a job counts in the charts of job metrics: it is selected, and as in the summary it was
// submitted within the run's measured span.
func (s Selection) measures(job *result.Job, measured result.Span) bool {
	return measured.Contains(job.Submit) && s.contains(job.Submit) && s.containsQueue(job.Queue)
}

// Rule returns By, limited to the selected jobs.
func (s Selection) Rule() split.Rule {
	rule := s.By
	if s.windowed() || len(s.Queues) > 0 {
		rule.Keeps = func(queue string, submit cluster.Time) bool { return s.containsQueue(queue) && s.contains(submit) }
	}
	return rule
}

// estimates are the figures of a comparison that its charts show.
type estimates struct {
	*reports.Comparison
	metrics []result.Metric
}

// estimates returns a comparison's own figures or, if only some jobs are selected, the job metrics of those.
func (s Selection) estimates(c *result.Comparison) (*estimates, error) {
	selected := *c.Comparison
	if rule := s.Rule(); rule.Keeps != nil {
		rule.By, rule.Bins = "", nil
		part, err := split.OfComparison(c, rule)
		if err != nil {
			return nil, err
		}
		selected.Variants = slices.Clone(c.Variants)
		for i, whole := range c.Variants {
			const told = reports.ToldTrueDuration // which the variant's label shows
			metrics := map[string]reports.Estimate{told: whole.Metrics[told]}
			if len(part.Groups) > 0 {
				maps.Copy(metrics, part.Groups[0].Variants[i].Metrics)
			}
			selected.Variants[i].Metrics = metrics
		}
	}
	metrics, err := s.metricsOf(selected.Variants, c.Resources)
	return &estimates{&selected, metrics}, err
}

// metricsOf returns the metrics that were asked for, or else the main ones that at least two variants have.
func (s Selection) metricsOf(variants []reports.Variant, resources []string) (metrics []result.Metric, err error) {
	known, having := map[string]int{}, 0
	for _, v := range variants {
		for name, e := range v.Metrics {
			known[name] += min(1, e.N)
		}
		having += min(1, v.Runs-v.Failed)
	}
	for _, name := range s.Shown {
		metric, err := knownMetric(name, known)
		if err != nil {
			return nil, err
		}
		metrics = append(metrics, metric)
	}
	if metrics != nil {
		return metrics, nil
	}
	if s.Resource != "" {
		resources = []string{s.Resource}
	}
	return slices.DeleteFunc(result.HeadlinesOf(variants, resources), func(m result.Metric) bool {
		return known[m.Key] < min(2, having)
	}), nil
}

// knownMetric finds a metric by its name, or a distribution's mean by the name of that.
func knownMetric[V any](name string, known map[string]V) (result.Metric, error) {
	for _, key := range []string{name, name + ".mean"} {
		if _, found := known[key]; found {
			return result.Describe(key), nil
		}
	}
	return result.Metric{}, fault.At(fault.Place{File: "--metric"}, "%s",
		fault.Unknown("metric", name, slices.Sorted(maps.Keys(known))))
}

// narrow keeps the figures that were asked for, and gives them the user's labels.
func (set *Set) narrow(s Selection) error {
	var names []string
	for _, f := range set.Figures {
		names = append(names, f.Name)
	}
	var kept []*figure.Figure
	for _, name := range s.Charts {
		i := slices.Index(names, name)
		if i < 0 {
			return fault.At(fault.Place{File: "--chart"}, "%s", fault.Unknown("chart", name, names))
		} else if !slices.Contains(kept, set.Figures[i]) {
			kept = append(kept, set.Figures[i])
		}
	}
	if kept != nil {
		set.Figures = kept
	}
	if len(s.Labels) == 0 {
		return nil
	}
	var texts []*string
	for _, f := range set.Figures {
		texts = append(texts, f.Texts()...)
	}
	return relabel(texts, s.Labels)
}

// relabel replaces whole words and phrases. Both sides of OLD=NEW may hold an equals sign, so OLD is the longest start
// that some text has.
func relabel(texts []*string, labels []string) error {
	var changes [][2]string
	for _, label := range labels {
		end := strings.LastIndex(label, "=")
		for end > 0 && !slices.ContainsFunc(texts, func(t *string) bool { return hasPhrase(*t, label[:end]) }) {
			end = strings.LastIndex(label[:end], "=")
		}
		if end <= 0 {
			return fault.At(fault.Place{File: "--label"}, "%s changes no word of the charts; write OLD=NEW, with OLD "+
				"as it is drawn, such as 'Mean wait=Wait'", fault.Quote(label))
		}
		changes = append(changes, [2]string{label[:end], label[end+1:]})
	}
	slices.SortStableFunc(changes, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	for _, text := range texts {
		var changed strings.Builder
		for at := 0; at < len(*text); {
			i := slices.IndexFunc(changes, func(c [2]string) bool { return phraseAt(*text, c[0], at) })
			if i < 0 {
				changed.WriteByte((*text)[at])
				at++
			} else {
				changed.WriteString(changes[i][1])
				at += len(changes[i][0])
			}
		}
		*text = strings.TrimSpace(changed.String())
	}
	return nil
}

func hasPhrase(text, phrase string) bool {
	for at := range len(text) {
		if phraseAt(text, phrase, at) {
			return true
		}
	}
	return false
}

// phraseAt reports whether a phrase stands at a place in a text, and not within a longer name.
func phraseAt(text, phrase string, at int) bool {
	const separators = " ()[]=,:"
	after, found := strings.CutPrefix(text[at:], phrase)
	return found && (at == 0 || strings.ContainsAny(text[at-1:at], separators)) &&
		(after == "" || strings.ContainsAny(after[:1], separators) || strings.HasPrefix(after, ". "))
}
