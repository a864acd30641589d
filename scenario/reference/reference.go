// Package reference describes the policies, the trace formats and the scenario keys, from the structs that read them.
package reference

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/traces"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/generate"
)

// A Topic is a list of things of one kind, such as the schedulers.
type Topic struct {
	Name  string `json:"name"` // the word that asks for it
	Title string `json:"title"`
	Items []Item `json:"items"`
}

// An Item is a policy, a format, or a section of a scenario.
type Item struct {
	Name string `json:"name"`
	Doc  string `json:"doc"`
	Keys []Key  `json:"keys,omitempty"`
}

// A Key is one setting.
type Key struct {
	Name    string `json:"name"`
	Value   string `json:"value"` // what it takes
	Default string `json:"default,omitempty"`
	Doc     string `json:"doc"`
}

var seamTitles = map[registry.Seam]string{
	registry.Scheduler: "Schedulers", registry.Placer: "Placers", registry.Planner: "Reservation planners",
	registry.Estimator:  "Estimators",
	registry.Preemption: "Preemption", registry.AppPreemption: "Preemption inside an application",
}

// sharedKeys stand beside the options of every policy of a seam.
var sharedKeys = map[registry.Seam]reflect.Type{
	registry.Planner: reflect.TypeFor[reservation.Options](), registry.Preemption: reflect.TypeFor[sim.Action](),
	registry.Estimator: reflect.TypeFor[sim.Estimation](),
}

// Topics returns the policies by seam, the formats, and last the scenario keys.
func Topics() (topics []Topic) {
	for _, seam := range registry.Seams {
		topic := Topic{Name: string(seam), Title: fmt.Sprintf("%s (%s)", seamTitles[seam], seam)}
		for _, entry := range registry.List(seam) {
			topic.Items = append(topic.Items, sections(entry.Name, entry.Doc, entry.Options)...)
		}
		if shared := sharedKeys[seam]; shared != nil {
			topic.Items = append(topic.Items, sections("(each of them)", "keys beside the policy's own", shared)...)
		}
		topics = append(topics, topic)
	}
	formats := Topic{Name: "format", Title: "Trace formats (workload.format)"}
	for _, format := range traces.Formats() {
		formats.Items = append(formats.Items, Item{Name: format.Name, Doc: format.Doc})
	}
	return append(topics, formats,
		Topic{"keys", "Scenario keys", sections(top, "a scenario file", reflect.TypeFor[scenario.Document]())})
}

const top = "(top level)"

// distributions are called what they are, and not after the first of the many keys that take one.
var distributions = map[reflect.Type]string{
	reflect.TypeFor[generate.Quantity[float64]]():      "a distribution",
	reflect.TypeFor[generate.Quantity[cluster.Time]](): "a distribution of times",
}

// sections describes a struct, and after it each struct that it holds, once.
func sections(name, doc string, t reflect.Type) []Item {
	items, types := []Item{{Name: name, Doc: doc}}, []reflect.Type{t}
	names := map[reflect.Type]string{t: name}
	for i := 0; i < len(items); i++ {
		for _, field := range conf.Fields(types[i]) {
			key := Key{Name: cmp.Or(field.Key, "memory, vcores, gpu, ..."), Default: field.Default, Doc: field.Doc}
			key.Value = describe(field.Type, field, func(inner reflect.Type) string {
				if names[inner] == "" {
					names[inner] = strings.TrimPrefix(items[i].Name+"."+field.Key, top+".")
					items, types = append(items, Item{Name: names[inner], Doc: field.Doc}), append(types, inner)
				}
				return cmp.Or(distributions[inner], "keys of "+names[inner])
			})
			if field.Required {
				key.Default = "(required)"
			}
			items[i].Keys = append(items[i].Keys, key)
		}
	}
	return items
}

// describe says what a value of a type looks like; section names a struct.
func describe(t reflect.Type, field conf.Field, section func(reflect.Type) string) string {
	switch t {
	case reflect.TypeFor[cluster.Size]():
		return "amounts"
	case reflect.TypeFor[cluster.Time](), reflect.TypeFor[workload.Span]():
		return "time"
	case reflect.TypeFor[cluster.Share]():
		return "share"
	case reflect.TypeFor[*conf.Node]():
		return "see meaning"
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return describe(t.Elem(), field, section)
	case kind == reflect.Slice && !conf.IsScalar(t):
		return "list: " + describe(t.Elem(), field, section)
	case kind == reflect.Map:
		return "by name: " + describe(t.Elem(), field, section)
	case conf.IsTexts(t):
		return "by name: text"
	case !conf.IsScalar(t):
		return section(t)
	case field.OneOf != nil:
		return strings.Join(field.OneOf, ", ")
	case t.PkgPath() != "" && kind != reflect.String: // it reads itself
		return "see meaning"
	case kind == reflect.Bool:
		return "true, false"
	case kind == reflect.String:
		return "text"
	case field.Min != "" && field.Max != "":
		return field.Min + " to " + field.Max
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "number"
	}
	return "integer"
}
