package scenario

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/traces"
)

// Files keeps the traces and machine lists that scenarios have read, so that variants which read them alike share
// one copy. The zero value is ready, and safe for several goroutines.
type Files struct {
	mu       sync.Mutex
	traces   map[string]*traces.Trace
	machines map[string]*traces.Machines
	stdinKey string // of what took standard input
}

// Share makes a parsed scenario read through files. Call it before Resolve, and close files after the last run.
func (s *Scenario) Share(files *Files) { s.workload.files = files }

// Close removes what the traces keep on disk.
func (f *Files) Close() {
	for _, trace := range f.traces {
		trace.Close()
	}
}

// Close removes what the workload keeps on disk, unless that is shared.
func (s *Scenario) Close() error {
	if s.workload.ownsFiles {
		s.workload.files.Close()
	}
	return nil
}

// readOnce returns what read gave for the same paths and settings before, or else calls it.
func readOnce[T any](
	f *Files, known *map[string]*T, paths []string, settings string, read func() (*T, error),
) (*T, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := fmt.Sprintf("%T %q %s", known, paths, settings)
	if found := (*known)[key]; found != nil {
		return found, nil
	}
	if slices.Contains(paths, input.Stdin) {
		if f.stdinKey != "" && f.stdinKey != key {
			return nil, fault.New("standard input would have to be read twice, in different ways; give a file")
		}
		f.stdinKey = key
	}
	loaded, err := read()
	if err == nil {
		if *known == nil {
			*known = map[string]*T{}
		}
		(*known)[key] = loaded
	}
	return loaded, err
}

// readOptions returns the options for reading files, and a text that is equal for equal ones.
func (s *Scenario) readOptions() (traces.Settings, string) {
	if s.workload.files == nil {
		s.workload.files, s.workload.ownsFiles = &Files{}, true
	}
	options := s.Doc.Workload.Settings
	options.Types, options.Stdin = s.decoder.Types, s.Inputs.Stdin
	if s.sizesFollowSlurm() {
		options.Sacct.Size = "asked"
	}
	options.Untimed = s.Doc.Workload.Fill != nil
	return options, fmt.Sprintf("%q %v %v", options.Types, options.Untimed, conf.Encode(options))
}

func (s *Scenario) sizesFollowSlurm() bool {
	return s.Doc.Workload.Sacct.Size == "" && s.choices[registry.Scheduler].entry.Name == "slurm"
}

// DefaultSacctSize returns the size, asked or allocated, that the scheduler has chosen for the jobs of Slurm's log. It
// is empty for another workload, and if the scenario chooses.
func (s *Scenario) DefaultSacctSize() string {
	switch trace := s.workload.trace; {
	case trace == nil || trace.Report.Format != "sacct" || s.Doc.Workload.Sacct.Size != "":
		return ""
	case s.sizesFollowSlurm():
		return "asked"
	}
	return "allocated"
}

func (s *Scenario) loadTrace(ctx context.Context) error {
	w := &s.workload
	paths, err := s.findFiles("workload.trace", &s.Doc.Workload.Trace)
	if err != nil || paths == nil {
		return err
	}
	options, settings := s.readOptions()
	w.trace, err = readOnce(w.files, &w.files.traces, paths, settings, func() (*traces.Trace, error) {
		return traces.LoadWith(ctx, paths, options)
	})
	if err != nil {
		if fault.Is(err) && fault.From(err).Place.File == "" { // an option is at fault
			return fault.Under(err, "workload")
		}
		return err
	}
	s.noteReport(w.trace.Report)
	if w.trace.NodesInferred && !s.runsOnLoggedNodes() {
		w.trace = w.trace.WithoutNodes()
	}
	return nil
}

// loadMachines returns the cluster of cluster.file, or nil.
func (s *Scenario) loadMachines(ctx context.Context) (*cluster.Spec, error) {
	paths, err := s.findFiles("cluster.file", &s.Doc.Cluster.File)
	if err != nil || paths == nil {
		return nil, err
	}
	options, settings := s.readOptions()
	options = options.ForMachinesOf(s.workload.trace)
	files, key := s.workload.files, fmt.Sprint(settings, options.SLS.Node, options.Google, s.traceOffset())
	machines, err := readOnce(files, &files.machines, paths, key, func() (*traces.Machines, error) {
		return traces.LoadMachines(ctx, paths, options, s.traceOffset())
	})
	if err != nil {
		return nil, err
	}
	s.noteReport(machines.Report)
	return &machines.Cluster, nil
}

// findFiles returns the files that the setting at a key names, and leaves their absolute paths in its place, so that
// the resolved scenario runs from anywhere.
func (s *Scenario) findFiles(key string, setting *[]string) (paths []string, err error) {
	for i := range *setting {
		itemKey := key + "." + strconv.Itoa(i)
		found, err := s.expandPath(s.path(itemKey))
		if err != nil {
			return nil, fault.In(err, s.Tree.Find(itemKey).At)
		}
		paths = append(paths, found...)
	}
	*setting = slices.Clone(paths)
	for i, path := range paths {
		if path != input.Stdin && err == nil {
			(*setting)[i], err = filepath.Abs(path)
		}
	}
	return paths, err
}

// expandPath returns a file, the files in a folder, or those that match a pattern.
func (s *Scenario) expandPath(path string) (files []string, err error) {
	var entries []string
	info, err := os.Stat(path)
	switch {
	case path == input.Stdin, err == nil && !info.IsDir():
		return []string{path}, nil
	case err == nil:
		entries = traces.Entries(path)
	default:
		entries, _ = filepath.Glob(path) // a malformed pattern matches nothing
	}
	files, running := traces.Parts(entries)
	if len(running) > 0 {
		const remedy = "name such a log by itself to replay it as far as it has come"
		if len(files) == 0 {
			return nil, fault.New("%q has only logs of Spark applications that are still running; %s", path, remedy)
		}
		s.warn("logs of Spark applications that are still running are left out: %d (first %q); %s",
			len(running), running[0], remedy)
	}
	if len(files) == 0 {
		return nil, fault.New("found no file at %q; check the path, which in a scenario counts from that file's folder", path)
	}
	return files, nil
}

func (s *Scenario) noteReport(report traces.Report) {
	s.workload.reports = append(s.workload.reports, report)
	for _, reason := range report.Skipped.Reasons {
		s.warn("rows skipped: %v", reason)
	}
	for _, reason := range report.Repaired.Reasons {
		s.warn("rows repaired: %v", reason)
	}
	s.Warnings = append(s.Warnings, report.Notes...)
}

// Trace returns the scenario's trace, before any transform, or nil if it has none.
func (s *Scenario) Trace() *traces.Trace { return s.workload.trace }

// traceOffset returns what was subtracted from the times of the trace.
func (s *Scenario) traceOffset() cluster.Time {
	if s.workload.trace == nil {
		return 0
	}
	return s.workload.trace.Offset
}
