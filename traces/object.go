package traces

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

// maxMembers bounds the keys of an object that is kept whole.
const maxMembers = 1000

// An object is a JSON object of a foreign format. Programs write those, so a value of the wrong kind is no row to
// skip: it fails the reading, and counts as absent until that shows.
type object struct {
	*conf.Node
	r *Reading
}

// streams take the members of an object that may be large, by key.
type streams map[string]func() error

// readObject takes the next object. Its streamed members are not in the result.
func (r *Reading) readObject(j *input.JSON, streamed streams) (object, error) {
	return r.gatherObject(j, func(o object, key string) (*conf.Node, error) {
		if stream := streamed[key]; stream != nil {
			return nil, stream()
		}
		if len(o.Keys) == maxMembers {
			return nil, fault.At(j.Place(), "an object has more than %d keys; check the file and its format", maxMembers)
		}
		return j.Value()
	})
}

// gatherObject takes the next object. For each member, take takes the value, and returns it if it is to be kept.
func (r *Reading) gatherObject(j *input.JSON, take func(sofar object, key string) (*conf.Node, error)) (object, error) {
	o := object{&conf.Node{Kind: conf.Map}, r}
	err := j.Members(func(key string) error {
		if o.At.Line == 0 {
			o.At = j.Place()
		}
		value, err := take(o, key)
		if value != nil {
			o.Keys, o.Items = append(o.Keys, key), append(o.Items, value)
		}
		return err
	})
	if o.At.Line == 0 {
		o.At = j.Place()
	}
	return o, err
}

// objects returns a stream that takes an array of objects, and shows each to visit.
func (r *Reading) objects(j *input.JSON, visit func(object)) func() error {
	return func() error { return j.Items(r.visitor(j, visit)) }
}

// visitor returns a function that takes one object and shows it to visit.
func (r *Reading) visitor(j *input.JSON, visit func(object)) func() error {
	return func() error {
		o, err := r.readObject(j, nil)
		if err == nil {
			visit(o)
		}
		return cmp.Or(err, r.Err())
	}
}

// eachObject shows visit the objects that stand in the parts, one after another or in an array.
func (r *Reading) eachObject(visit func(object)) error {
	return r.Each(func(f *input.File) error {
		j := f.JSON()
		return j.Each(r.visitor(j, visit))
	})
}

// hasKey returns a test of whether a file's first object has one of the keys.
func hasKey(keys ...string) func(*input.File) bool {
	return func(f *input.File) bool {
		return slices.ContainsFunc(f.FirstKeys(), func(key string) bool { return slices.Contains(keys, key) })
	}
}

func (o object) has(key string) bool { return o.Get(key) != nil }

// refuse fails the reading for the value of a key.
func (o object) refuse(key, remedy string) {
	if value := o.Get(key); value != nil {
		o.r.fail(fault.At(value.At, "%s is %s; give %s", key, fault.Quote(value.String()), remedy))
	} else {
		o.r.fail(fault.At(o.At, "%s is missing; give %s", key, remedy))
	}
}

// text returns the value of the first of the keys that is there.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		if value := o.Get(key); value != nil {
			if value.Kind != conf.Scalar {
				o.refuse(key, "a single value")
			}
			return strings.TrimSpace(value.Text)
		}
	}
	return ""
}

// number returns a value, which may be quoted, between two bounds.
func (o object) number(key string, absent, least, most float64) float64 {
	if !o.has(key) {
		return absent
	}
	value, ok := input.Finite(o.text(key))
	if !ok || value < least || value > most {
		o.refuse(key, fmt.Sprintf("a number from %.0f to %.0f", least, most))
		return absent
	}
	return value
}

func (o object) whole(key string, absent, least, most int) int {
	value := o.number(key, float64(absent), float64(least), float64(most))
	if value != math.Trunc(value) {
		o.refuse(key, "a whole number")
	}
	return int(value)
}

// time returns a value that counts the given unit. It is negative if that is unknown.
func (o object) time(key string, unit cluster.Time) cluster.Time {
	return cluster.Time(math.Round(float64(unit) * o.number(key, -1, -1, float64(cluster.MaxTime/unit))))
}

// millis returns a time that is given in milliseconds. It is negative if that is unknown.
func (o object) millis(key string) cluster.Time { return o.time(key, cluster.Millisecond) }

// attributes returns the single values of all keys but the given ones.
func (o object) attributes(used ...string) workload.Attributes {
	var names, values []string
	for i, key := range o.Keys {
		if o.Items[i].Kind != conf.Scalar || slices.Contains(used, key) {
			continue
		}
		if name := attributeName(key); name != "" && !slices.Contains(names, name) {
			names, values = append(names, name), append(values, o.Items[i].Text)
		}
	}
	return workload.NewAttributes(names, values)
}

// child returns the object under a key; it is empty if there is none.
func (o object) child(key string) object {
	value := o.Get(key)
	if value == nil || value.Kind != conf.Map {
		if value != nil {
			o.refuse(key, "an object")
		}
		value = &conf.Node{At: o.At}
	}
	return object{value, o.r}
}

// list returns the items of the array under a key, which are all of one kind.
func (o object) list(key string, kind conf.Kind) []*conf.Node {
	value := o.Get(key)
	if value == nil {
		return nil
	}
	otherKind := func(item *conf.Node) bool { return item.Kind != kind }
	if value.Kind != conf.List || slices.ContainsFunc(value.Items, otherKind) {
		o.refuse(key, [...]string{conf.Scalar: "an array of single values", conf.Map: "an array of objects"}[kind])
		return nil
	}
	return value.Items
}

// children returns the objects in the array under a key.
func (o object) children(key string) (children []object) {
	for _, item := range o.list(key, conf.Map) {
		children = append(children, object{item, o.r})
	}
	return children
}
