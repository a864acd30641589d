package experiment

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/scenario"
)

// A run is one variant under one seed.
type run struct {
	variant *variant
	seed    int64
	key     runKey
	err     error // why it failed
	reused  bool  // its folder was there already
}

// A runKey is a hash of all that decides a run's result. It names the run's folder.
type runKey [12]byte

// folder is relative to the experiment's.
func (r *run) folder() string { return folder.RunsFolder + "/" + hex.EncodeToString(r.key[:]) }

func (r *run) failure() error {
	return fmt.Errorf("variant %s, seed %d: %w", fault.Quote(r.variant.name), r.seed, r.err)
}

// runsOf lists the runs of some variants, seed by seed.
func runsOf(variants []variant, seeds []int64) []run {
	runs := make([]run, 0, len(variants)*len(seeds))
	for _, seed := range seeds {
		for i := range variants {
			runs = append(runs, run{variant: &variants[i], seed: seed})
		}
	}
	return runs
}

// A Shard is one of several parts of an experiment.
type Shard struct{ Index, Count int } // the index is from 1

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, _ := strconv.Atoi(index)
	n, _ := strconv.Atoi(count)
	if i < 1 || i > n {
		return Shard{}, fault.At(fault.Place{File: "--shard"},
			"%s is not a shard; write I/N with I from 1 to N, as in 2/8", fault.Quote(text))
	}
	return Shard{i, n}, nil
}

// of returns the shard's part of some runs, which come seed by seed. Each variant's seeds are dealt round, as variants
// differ in cost.
func (s Shard) of(all []run, seeds int) (mine []run) {
	for i := s.Index - 1; i < len(all); i += min(s.Count, len(all)) {
		mine = append(mine, all[i%seeds*(len(all)/seeds)+i/seeds])
	}
	return mine
}

// RunShard does one part of the runs into a folder that [Experiment.Prepare] has made ready, and returns their number.
func (e *Experiment) RunShard(ctx context.Context, shard Shard) (int, error) {
	mine := shard.of(runsOf(e.variants, e.seeds), len(e.seeds))
	if err := e.execute(ctx, mine, len(mine)); err != nil {
		return 0, err
	}
	return len(mine), failures(mine)
}

// execute makes the runs that the folder lacks. A run that fails keeps its error and stops no other, unless the disk is
// full.
func (e *Experiment) execute(ctx context.Context, runs []run, total int) error {
	return e.parallel(ctx, len(runs), func(ctx context.Context, i int) error {
		r := &runs[i]
		var summary *reports.Summary
		summary, r.err = e.obtain(ctx, r)
		if errors.Is(r.err, syscall.ENOSPC) || errors.Is(r.err, syscall.EDQUOT) {
			return fmt.Errorf("%w; make room and repeat the command", r.err)
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		if r.err == nil {
			for name := range e.metricsOf(summary) {
				e.metrics[name] = true
			}
		}
		if r.reused && !e.had[r.key] {
			e.reused++
		}
		e.had[r.key] = true
		e.done++
		if e.design.Progress != nil {
			e.design.Progress(e.done, total)
		}
		return nil
	})
}

// obtain returns a run's summary, from its folder if that exists.
func (e *Experiment) obtain(ctx context.Context, r *run) (*reports.Summary, error) {
	if r.variant.finished != nil {
		return e.copyFinished(r)
	}
	s, err := e.identify(ctx, r)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(e.draft.Name, r.folder())
	summary, err := reports.ReadSummary(path)
	if err == nil {
		r.reused = true
		return summary, nil
	}
	err = e.draft.AddRun(r.folder(), func(dir string) (err error) {
		summary, err = s.Record(ctx, scenario.Recording{Dir: dir})
		return err
	})
	if err != nil {
		if made, missing := reports.ReadSummary(path); missing == nil { // another shard did the same run
			return made, nil
		}
	}
	return summary, err
}

// identify loads a run's scenario, and keys the run by all that decides its result.
func (e *Experiment) identify(ctx context.Context, r *run) (*scenario.Scenario, error) {
	s, err := e.load(ctx, r.variant, numberSetting("--seeds", "seed", r.seed))
	if err != nil {
		return nil, err
	}
	if inputs, err := s.Fingerprint(); err != nil {
		return nil, err
	} else if r.variant.inputs != "" && inputs != r.variant.inputs {
		return nil, errors.New("the scenario's files changed while the experiment ran; repeat the command")
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%s\n%s\n%s", e.program, s.WorkloadHashes(), s.Text())
	copy(r.key[:], hash.Sum(nil))
	return s, nil
}

// programHash identifies this build and an external scheduler: its command, and the files that the command names.
func programHash(in scenario.Inputs) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	words, _ := in.Command() // the scenario refuses a command that cannot be split
	if len(words) > 0 {
		words[0], _ = exec.LookPath(words[0])
	}
	hash := sha256.New()
	fmt.Fprintln(hash, in.External)
	for i, path := range append([]string{self}, words...) {
		if info, err := os.Stat(path); i > 0 && (err != nil || !info.Mode().IsRegular()) {
			continue
		}
		if err := copyFile(hash, path); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// failures tells of the runs that failed, or is nil. It is no bad input, whatever they failed of.
func failures(runs []run) error {
	const most = 5
	var lines []string
	for i := range runs {
		if runs[i].err != nil {
			lines = append(lines, runs[i].failure().Error())
		}
	}
	if lines == nil {
		return nil
	}
	return fmt.Errorf("%d of %d runs failed; the others are kept\n%s", len(lines), len(runs),
		strings.Join(lines[:min(most, len(lines))], "\n"))
}
