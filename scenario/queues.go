package scenario

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/sim"
)

// resolveQueues makes the tree of the scenario's queues or, if it states none, of the workload's.
func (s *Scenario) resolveQueues() (err error) {
	if len(s.Doc.Queues) == 0 {
		s.Doc.Queues = s.workloadQueues()
	}
	s.Queues, err = cluster.NewTree(s.Doc.Queues)
	return fault.Under(err, "queues")
}

// workloadQueues returns the queues that the jobs name. A job whose queue cannot exist is rejected when it arrives.
func (s *Scenario) workloadQueues() (queues []cluster.Queue) {
	names := s.workload.survey.Queues.Names()
	if deadlines := s.Doc.Workload.Deadlines; deadlines != nil && deadlines.Queue != "" {
		names = append(names, deadlines.Queue)
	}
	seen := map[string]bool{"root": true}
	for _, name := range names {
		name = strings.TrimPrefix(name, "root.")
		parts := strings.Split(name, ".")
		if !seen[name] && !slices.Contains(parts, "") && len(parts) <= cluster.MaxQueueDepth {
			seen[name] = true
			queues = append(queues, cluster.Queue{Name: name})
		}
	}
	if queues == nil {
		return []cluster.Queue{{Name: "default"}}
	}
	return queues
}

// warnOfIgnoredKeys names the keys that the queues state and that nothing in a run reads.
func (s *Scenario) warnOfIgnoredKeys() {
	read := s.queueKeysRead()
	if read == nil {
		return
	}
	optional := map[string]bool{} // the keys for which even 0 or false says something
	for _, field := range conf.Fields(reflect.TypeFor[cluster.Queue]()) {
		optional[field.Key] = field.Type.Kind() == reflect.Pointer
	}
	var ignored []string
	var first *conf.Node
	eachQueueKey(s.Tree.Get("queues"), func(key string, value *conf.Node) {
		if !slices.Contains(read, key) && !slices.Contains(ignored, key) && stated(value) &&
			!unset(value, optional[key]) {
			ignored = append(ignored, key)
			first = cmp.Or(first, value)
		}
	})
	if len(ignored) > 0 {
		s.warn("%v: scheduler %s, with preemption %s, ignores these keys of the queues: %s", first.At,
			s.choices[registry.Scheduler].entry.Name, s.choices[registry.Preemption].entry.Name,
			strings.Join(ignored, ", "))
	}
}

// queueKeysRead returns the keys of a queue that the engine and the policies read, or nil if those cannot be built.
func (s *Scenario) queueKeysRead() []string {
	scheduler, err := build[sim.Scheduler](s.choices[registry.Scheduler])
	if err != nil {
		return nil // the run tells why
	}
	read := []string{"name", "max_allocation"}
	if !scheduler.Rules().IgnoreLabels {
		read = append(read, "default_label")
	}
	for _, c := range s.choices {
		built, _ := build[any](c)
		reader, ok := built.(sim.QueueReader)
		if policy, isPolicy := built.(sim.Policy); isPolicy {
			reader, ok = sim.As[sim.QueueReader](policy)
		}
		if ok {
			read = append(read, reader.QueueKeys()...)
		}
	}
	return read
}

// eachQueueKey visits the settings in a section `queues`, in those below it, and in their templates.
func eachQueueKey(queues *conf.Node, visit func(key string, value *conf.Node)) {
	if queues == nil {
		return
	}
	for i, item := range queues.Items {
		switch {
		case queues.Kind == conf.List || queues.Keys[i] == "queues":
			eachQueueKey(item, visit)
		case queues.Keys[i] == "on_demand":
			visit("on_demand", item)
			eachQueueKey(item.Get("leaves"), visit)
			eachQueueKey(item.Get("parents"), visit)
		default:
			visit(queues.Keys[i], item)
		}
	}
}

// unset reports whether a value says the same as leaving its key out.
func unset(value *conf.Node, optional bool) bool {
	if value.Kind != conf.Scalar {
		return value.Kind == conf.Null || !optional && len(value.Items) == 0
	}
	return !optional && slices.Contains([]string{"", "0", "false"}, value.Text)
}
