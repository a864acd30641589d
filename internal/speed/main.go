// Speed times whole runs of simulate against the yardstick: `gzip -6` on the uncompressed Curie job set, in the same sitting.
//
//	PLANSTEP_CORPUS=DIR go run ./internal/speed [-runs 5] [-cases DIR] [PATTERN]
//
// It prints a Markdown table of medians. The folder of cases holds large conformance cases, as *.txtar.gz.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// A run is the arguments of one timed command.
type run struct {
	name string
	args []string
}

func main() {
	runs := flag.Int("runs", 5, "times that each command is timed")
	cases := flag.String("cases", "", "a folder of large conformance cases")
	flag.Parse()
	if err := measureAll(os.Getenv("PLANSTEP_CORPUS"), *cases, flag.Arg(0), max(*runs, 1)); err != nil {
		log.Fatal(err)
	}
}

func measureAll(corpus, cases, pattern string, times int) error {
	if corpus == "" {
		return errors.New("set PLANSTEP_CORPUS to the folder of the traces")
	}
	chosen, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "planstep-speed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	simulate, curie := filepath.Join(dir, "simulate"), filepath.Join(dir, "curie.swf")
	if _, _, err := timed("go", "build", "-o", simulate, "./cmd/simulate"); err != nil {
		return err
	}
	text, err := gunzip(filepath.Join(corpus, "swf/CEA-Curie.easy-result.swf.gz"))
	if err != nil {
		return err
	}
	caseRuns, err := unpackCases(cases, dir)
	if err = errors.Join(err, os.WriteFile(curie, text, 0o600)); err != nil {
		return err
	}
	fmt.Print("| Run | Yardsticks | Seconds | Peak MiB |\n|---|---|---|---|\n")
	for _, r := range append(traceRuns(corpus, curie), caseRuns...) {
		if chosen.MatchString(r.name) {
			args := append([]string{"run", "--no-charts", "--quiet", "--force", "--out", filepath.Join(dir, "result")}, r.args...)
			if err := measure(r.name, simulate, args, curie, times); err != nil {
				return err
			}
		}
	}
	return nil
}

func traceRuns(corpus, curie string) []run {
	facebook := func(more ...string) []string {
		return append([]string{"--trace", filepath.Join(corpus, "swim/FB-2010_samples_24_times_1hr_withInputPaths_0.tsv.gz"),
			"--nodes", "3000", "--node-size", "memory=16Gi,vcores=8"}, more...)
	}
	return []run{
		{"Curie, easy", []string{"--trace", curie, "--scheduler", "easy"}},
		{"RICC, easy", []string{"--trace", filepath.Join(corpus, "swf/RICC-2010-2.swf.gz"), "--scheduler", "easy"}},
		{"KTH, easy in Python", []string{"--trace", filepath.Join(corpus, "swf/KTH-SP2.easy-result.swf.gz"), "--external", "python3 -B examples/python/easy.py"}},
		{"Facebook 2010, fifo", facebook()},
		{"Facebook 2010, capacity with fixpoint", facebook("--scheduler", "capacity", "--preemption", "fixpoint")},
		{"Facebook 2010, fair", facebook("--scheduler", "fair")},
		{"Facebook 2010, slots", facebook("--scheduler", "slots")},
	}
}

func unpackCases(cases, dir string) (runs []run, err error) {
	if cases == "" {
		return nil, nil
	}
	paths, err := filepath.Glob(filepath.Join(cases, "*.txtar.gz"))
	for _, path := range paths {
		text, err := gunzip(path)
		if err != nil {
			return nil, err
		}
		name, archive := strings.TrimSuffix(filepath.Base(path), ".txtar.gz"), txtar.Parse(text)
		folder := filepath.Join(dir, name)
		if err := txtar.Write(archive, folder); err != nil {
			return nil, err
		}
		r := run{"case " + name, []string{filepath.Join(folder, "scenario.yaml")}}
		if slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return filepath.Ext(f.Name) == ".xml" }) {
			r.args = append(r.args, "--hadoop-conf", folder)
		}
		runs = append(runs, r)
	}
	return runs, err
}

// measure alternates the yardstick and the run, so that both meet the same machine.
func measure(name, simulate string, args []string, curie string, times int) error {
	var ratios, seconds, peaks []float64
	for range times {
		yardstick, _, err := timed("gzip", "-6", "-c", curie)
		if err != nil {
			return err
		}
		took, peak, err := timed(simulate, args...)
		if err != nil {
			return err
		}
		ratios, seconds, peaks = append(ratios, took/yardstick), append(seconds, took), append(peaks, peak)
	}
	_, err := fmt.Printf("| %s | %.2f | %.2f | %.0f |\n", name, median(ratios), median(seconds), median(peaks))
	return err
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// timed runs a command under GNU time, which knows the peak memory of that process alone.
func timed(program string, args ...string) (seconds, peakMiB float64, err error) {
	var stderr bytes.Buffer
	command := exec.Command("time", append([]string{"--format=\n%M", program}, args...)...)
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return 0, 0, fmt.Errorf("%v: %w\n%s", command, err, &stderr)
	}
	seconds = time.Since(start).Seconds()
	words := strings.Fields(stderr.String())
	_, err = fmt.Sscan(words[len(words)-1], &peakMiB)
	return seconds, peakMiB / 1024, err
}

func gunzip(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(text)
}
