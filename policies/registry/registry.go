// Package registry knows every policy by seam and name. Package policies is its public face.
package registry

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/planstep/planstep/internal/fault"
)

// A Seam is a kind of policy. Its value is the scenario key that selects one.
type Seam string

// The seams.
const (
	Scheduler     Seam = "scheduler"
	Placer        Seam = "placer"
	Planner       Seam = "planner"
	Estimator     Seam = "estimator"
	Preemption    Seam = "preemption"
	AppPreemption Seam = "app_preemption"
)

// Seams lists them in the order of the documentation.
var Seams = []Seam{Scheduler, Placer, Planner, Estimator, Preemption, AppPreemption}

// An Entry is a policy that can be chosen.
type Entry struct {
	Name, Doc string
	Options   reflect.Type                   // a struct
	Build     func(options any) (any, error) // takes a pointer to Options; nil stands for no policy
}

var (
	mutex   sync.Mutex
	entries = map[Seam][]Entry{}
)

// Add registers a policy. It panics on a name that is taken in any letter case, or on options that are no struct.
func Add[O, P any](seam Seam, name, doc string, build func(O) (P, error)) {
	mutex.Lock()
	defer mutex.Unlock()
	taken := slices.ContainsFunc(entries[seam], func(e Entry) bool { return strings.EqualFold(e.Name, name) })
	if taken || name == "" || reflect.TypeFor[O]().Kind() != reflect.Struct {
		panic(fmt.Sprintf("policies: %s %q needs a name of its own and a struct for its options", seam, name))
	}
	entry := Entry{name, doc, reflect.TypeFor[O](), func(options any) (any, error) { return build(*options.(*O)) }}
	entries[seam] = append(entries[seam], entry)
	slices.SortFunc(entries[seam], func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// List returns the policies of a seam by name.
func List(seam Seam) []Entry {
	mutex.Lock()
	defer mutex.Unlock()
	return slices.Clone(entries[seam])
}

// Find returns a policy by its name in any letter case, or an error that lists the names.
func Find(seam Seam, name string) (Entry, error) {
	var names []string
	for _, entry := range List(seam) {
		if strings.EqualFold(entry.Name, name) {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	return Entry{}, fault.New("%s", fault.Unknown(string(seam), name, names))
}
