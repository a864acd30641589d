package conf

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

type settings struct {
	Name     string
	MaxSteps int          `default:"3" min:"1" max:"9"`
	Mode     string       `oneof:"early,late"`
	Wait     cluster.Time `default:"1m"`
	Ratio    float32
	On       *bool
	Weights  map[string]float64
	Queues   []cluster.Queue
	Stages   []workload.Stage
}

func decodeText(text string) (s settings, err error) {
	tree, err := ParseYAML([]byte(text), "f.yaml")
	if err == nil {
		err = Decoder{}.Decode(tree, &s)
	}
	return s, err
}

func TestErrorsGivePlaceValueAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"name: a\nmax_step: 2":                           `f.yaml:2: unknown key "max_step"; did you mean "max_steps"?`,
		"Name: a":                                        `f.yaml:1: unknown key "Name"; did you mean "name"?`,
		"max_steps: 0":                                   "f.yaml:1: max_steps: 0 is too small; give at least 1",
		"max_steps: 1,5":                                 `"1,5" is not a whole number`,
		"ratio: NaN":                                     `"NaN" is not a number`,
		"mode: soon":                                     `unknown value "soon"; use one of: early, late`,
		"wait: 5 parsecs":                                `wait: "5 parsecs" is not a time`,
		"wait: -1":                                       "out of range",
		"name: [a]":                                      "name: found a list; give a single value",
		"name: a\nname: b":                               `f.yaml:2: key "name" is given twice`,
		"name: a\n---\nname: b":                          "a second document",
		"name: a\n---\n---\nname: b":                     "f.yaml:3: a second document",
		"name: a\n\twait: 1":                             "f.yaml:2: not valid YAML",
		"stages:\n- {count: 2}":                          `f.yaml:2: stages.0: missing key "duration"`,
		"stages:\n- {duration: 1, vcore: 1}":             `did you mean "vcores"?`,
		"stages:\n- {duration: 1, memory: -1}":           `stages.0.memory: amount "-1" is negative`,
		"stages:\n- {duration: 1, memory: 2GB}":          `"2GB" has no unit of memory`,
		"stages:\n- {duration: {mean: 1}}":               `missing key "dist"`,
		"queues: [{name: a, capacity: 120}]":             `"120" is not a share`,
		"a: &a [*a]":                                     "nest more than 100 deep",
		"a: &a [1,1,1,1,1,1,1,1,1]\n" + bomb("bcdefghi"): "aliases expand",
	} {
		if _, err := decodeText(text); !fault.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error is %v, want %q", text, err, want)
		}
	}
}

// bomb returns keys that each repeat the one before nine times.
func bomb(keys string) (text string) {
	for _, key := range keys {
		text += string(key) + ": &" + string(key) + " [" + strings.Repeat("*"+string(key-1)+",", 9) + "]\n"
	}
	return text
}

const sample = `
name: "null"
mode: LATE
wait: 1h30m
ratio: 0.1
on: false
weights: {a.b: 2, "": 1e-7, "x: y": 3}
queues: [{name: a, capacity: 2w, queues: [b, {name: c, capacity: {memory: 1Gi}}]}]
stages:
  - {name: "#1\n", duration: [1, 2ms], count: 2, gang: true, memory: 4G, gpu: 500m}
  - {after: "#1\n", duration: {dist: uniform, max: 5}}
  - {duration: 0}
`

func TestSetFindsItemsByNameAndIndex(t *testing.T) {
	tree, _ := ParseYAML([]byte(sample), "f.yaml")
	for path, value := range map[string]string{"queues.a.b.capacity": "5", "stages.2.count": "7", "weights.a.b": "9",
		"wait": "null"} {
		node, _ := ParseValue(value, fault.Place{})
		if err := tree.Set(path, node); err != nil {
			t.Fatal(err)
		}
	}
	var s settings
	if err := (Decoder{}).Decode(tree, &s); err != nil {
		t.Fatal(err)
	}
	if s.Queues[0].Queues[0].Capacity.Ratio.Value != 5 || s.Stages[2].Count != 7 || s.Weights["a.b"] != 9 ||
		s.Wait != cluster.Minute {
		t.Errorf("the settings are %v", Encode(s))
	}
	if err := tree.Set("queues.z.capacity", &Node{}); err == nil || !strings.Contains(err.Error(), `unknown item "z"`) {
		t.Errorf("the error is %v", err)
	}
}

// FuzzRoundTrip checks that whatever can be read is written so that it reads the same.
func FuzzRoundTrip(f *testing.F) {
	if _, err := decodeText(sample); err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add("base: &b {name: x}\n<<: *b")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := decodeText(text)
		if err != nil {
			if !fault.Is(err) {
				t.Fatalf("%v is not reported as bad input", err)
			}
			return
		}
		written := Encode(first).YAML()
		second, err := decodeText(string(written))
		if diff := cmp.Diff(Encode(first).String(), Encode(second).String()); err != nil || diff != "" {
			t.Fatalf("%s\nreads as %v\n%s", written, err, diff)
		}
	})
}

func TestZeroInPlaceOfANestedDefaultIsWritten(t *testing.T) {
	var settings struct {
		Outer struct {
			Inner struct {
				Count int `default:"3"`
			}
		}
	}
	if got, want := Encode(settings).String(), "{outer: {inner: {count: 0}}}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
