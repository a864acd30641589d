// Package reports reads the figures of result folders: the [Summary] of a run, and the [Comparison] of several. The
// tables beside them are plain Arrow files.
package reports

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/stream"
	"github.com/planstep/planstep/internal/table"
)

// Metrics are figures by dotted name, such as wait_s.p95. NaN stands for a figure of nothing, which is null in JSON.
type Metrics map[string]float64

// A Summary is the content of summary.json.
type Summary struct {
	Version   string    `json:"version"`           // of the program
	Command   string    `json:"command,omitempty"` // that made the result
	Inputs    []Input   `json:"inputs"`
	Setup     Setup     `json:"setup,omitzero"`
	Cluster   string    `json:"cluster"`   // where it came from
	Resources []string  `json:"resources"` // the names of the cluster's types
	Trace     Trace     `json:"trace"`
	Stopped   string    `json:"stopped,omitempty"` // why the run ended with jobs left
	Warnings  []string  `json:"warnings"`
	Settings  []Setting `json:"settings"`            // those that waits.arrow names
	Programs  []Program `json:"programs,omitempty"`  // the first to end
	LogNotes  []string  `json:"log_notes,omitempty"` // on the gap between the run and the log that it replays
	// FinishedDigests identify, by queue, the set of jobs that finished and which of them were cut. Results of the
	// first release have none.
	FinishedDigests map[string]Digest `json:"finished_digests"`

	Split *Split `json:"split,omitempty"` // only in what a command prints with --by

	UnmeasuredDigests map[string]Digest `json:"-"` // by queue, see [Coverage]; only while runs are compared

	Metrics Metrics            `json:"-"` // of the whole run
	Queues  map[string]Metrics `json:"-"` // by dotted path
}

// A Digest stands for a set of jobs, in whatever order. It has no more bits than JSON's numbers keep.
type Digest uint64

// DigestOf returns the digest of one finished job, which may have been cut at its limit before it was nearly done.
func DigestOf(id string, cut bool) Digest {
	if cut {
		return Digest(stream.Of(1, id))
	}
	return Digest(stream.Of(0, id))
}

// Plus returns the digest of both sets together.
func (d Digest) Plus(other Digest) Digest { return (d + other) & (1<<53 - 1) }

// An Input is a file that the run read.
type Input struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Trace tells what became of the rows of a run's traces.
type Trace struct {
	Format           string         `json:"format,omitempty"` // as which they were read
	Rows             int            `json:"rows"`
	Skipped          int            `json:"skipped"`
	Repaired         int            `json:"repaired"`
	SkippedByReason  map[string]int `json:"skipped_by_reason"`
	RepairedByReason map[string]int `json:"repaired_by_reason"`
}

// A Setting is a scenario key that kept some job waiting.
type Setting struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Hadoop string `json:"hadoop,omitempty"` // its name in the Hadoop file that gave it
	Slurm  string `json:"slurm,omitempty"`  // or in Slurm's
}

// A Program is an ML program with the sizes that it was given.
type Program struct {
	ID        string   `json:"id"`
	Heaps     string   `json:"heaps_mb"`    // the driver's, and then each block's
	Estimated *float64 `json:"estimated_s"` // on the empty cluster; nil if it cannot run
	Simulated *float64 `json:"simulated_s"` // from submit to end; nil if it did not finish
}

type object = map[string]any

// JSON returns the text of summary.json, in which dotted names are nested.
func (s *Summary) JSON() ([]byte, error) {
	filled := *s // so that a list or a map of nothing is not null
	filled.Inputs = append([]Input{}, s.Inputs...)
	filled.Warnings = append([]string{}, s.Warnings...)
	filled.Settings = append([]Setting{}, s.Settings...)
	for _, counts := range []*map[string]int{&filled.Trace.SkippedByReason, &filled.Trace.RepairedByReason} {
		if *counts == nil {
			*counts = map[string]int{}
		}
	}
	text, err := json.Marshal(filled)
	if err != nil {
		return nil, err
	}
	document, queues := s.nest(s.Metrics), object{}
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	for name, metrics := range s.Queues {
		queues[name] = s.nest(metrics)
	}
	document["program"], document["format_version"], document["queues"] = folder.Program, table.FormatVersion, queues
	text, err = json.MarshalIndent(document, "", "  ")
	return append(text, '\n'), err
}

// nest makes objects of dotted names. It does not split the name of a resource type, nor below a name that has a value.
func (s *Summary) nest(metrics Metrics) object {
	root := object{}
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		parent, rest := root, name
		for {
			key, below, dotted := strings.Cut(rest, ".")
			child, isObject := parent[key].(object)
			_, taken := parent[key]
			if !dotted || taken && !isObject || s.splitsType(rest, len(key)) {
				break
			}
			if !taken {
				child = object{}
				parent[key] = child
			}
			parent, rest = child, below
		}
		parent[rest] = nil
		if !math.IsNaN(metrics[name]) && !math.IsInf(metrics[name], 0) {
			parent[rest] = metrics[name]
		}
	}
	return root
}

func (s *Summary) splitsType(name string, dot int) bool {
	return slices.ContainsFunc(s.Resources, func(t string) bool {
		at := strings.Index(name, t)
		return at >= 0 && at <= dot && dot < at+len(t)
	})
}

// ReadSummary reads the summary of a result folder.
func ReadSummary(dir string) (*Summary, error) {
	path := filepath.Join(dir, folder.SummaryFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.At(fault.Place{File: dir},
			"this is not the result of a run (%v); name a folder that simulate run wrote", err)
	}
	s, document := &Summary{Metrics: Metrics{}, Queues: map[string]Metrics{}}, object{}
	if json.Unmarshal(text, s) != nil || json.Unmarshal(text, &document) != nil ||
		document["format_version"] != float64(table.FormatVersion) {
		return nil, fault.At(fault.Place{File: path}, "this is no summary of format version %d; run the scenario again",
			table.FormatVersion)
	}
	queues, _ := document["queues"].(object)
	for name, queue := range queues {
		s.Queues[name] = Metrics{}
		s.Queues[name].flatten("", queue)
	}
	for _, key := range []string{"queues", "trace", "format_version", "finished_digests"} {
		delete(document, key)
	}
	s.Metrics.flatten("", document)
	return s, nil
}

func (m Metrics) flatten(name string, value any) {
	switch v := value.(type) {
	case nil:
		m[name] = math.NaN()
	case float64:
		m[name] = v
	case object:
		for key, child := range v {
			m.flatten(strings.TrimPrefix(name+"."+key, "."), child)
		}
	}
}
