package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A bench times commands.
type bench struct {
	corpus, cases, dir string
	runs               int
	limit              time.Duration
	only               regexp.Regexp
}

// A run is the inputs of one timed `simulate run`.
type run struct {
	name, file, hadoop, external string
	settings                     []string
	limit                        time.Duration // after which it is stopped; 0 for none
}

var errTooLong = errors.New("the run was stopped at its limit")

// A timing is what a command took.
type timing struct {
	seconds, peakMiB float64
	processor        float64 // seconds, on all cores
	yardsticks       float64
	containers       int
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// prepare builds the command, and unpacks the file that the yardstick compresses.
func (b *bench) prepare() error {
	if _, _, err := timed("go", "build", "-o", b.path("simulate"), "./cmd/simulate"); err != nil {
		return err
	}
	text, err := gunzip(filepath.Join(b.corpus, "swf/CEA-Curie.easy-result.swf.gz"))
	if err != nil {
		return err
	}
	return os.WriteFile(b.path("curie.swf"), text, 0o600)
}

// simulate times one run, and leaves its result in the folder "result".
func (b *bench) simulate(r run) (timing, error) {
	args := []string{"run", "--no-charts", "--json", "--out", b.path("result")}
	for flag, value := range map[string]string{"--hadoop-conf": r.hadoop, "--external": r.external} {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	for _, setting := range r.settings {
		args = append(args, "--set", setting)
	}
	if r.file != "" {
		args = append(args, r.file)
	}
	if err := os.RemoveAll(b.path("result")); err != nil {
		return timing{}, err
	}
	took, output, err := timed("timeout", append([]string{fmt.Sprint(r.limit.Seconds()), b.path("simulate")}, args...)...)
	if err != nil {
		if r.limit > 0 && took.seconds >= r.limit.Seconds() {
			return took, errTooLong
		}
		return took, err
	}
	var summary struct{ Containers int }
	err = json.Unmarshal(output, &summary)
	took.containers = summary.Containers
	return took, err
}

// beside takes the yardstick just before each measurement, so that both meet the same machine.
func (b *bench) beside(measure func() (timing, error)) func() (timing, error) {
	return func() (timing, error) {
		yardstick, _, err := timed("sh", "-c", `gzip -6 <"$0" >/dev/null`, b.path("curie.swf"))
		if err != nil {
			return timing{}, err
		}
		took, err := measure()
		took.yardsticks = took.seconds / yardstick.seconds
		return took, err
	}
}

// medians repeats a measurement, and returns the median of each figure.
func medians(times int, measure func() (timing, error)) (last timing, err error) {
	var seconds, processor, peaks, yardsticks []float64
	for range times {
		last, err = measure()
		if err != nil {
			return last, err
		}
		seconds = append(seconds, last.seconds)
		processor = append(processor, last.processor)
		peaks = append(peaks, last.peakMiB)
		yardsticks = append(yardsticks, last.yardsticks)
	}
	return timing{median(seconds), median(peaks), median(processor), median(yardsticks), last.containers}, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// timed runs a command under GNU time, which knows the peak memory of that process alone.
func timed(program string, args ...string) (took timing, output []byte, err error) {
	var stderr bytes.Buffer
	command := exec.Command("time", append([]string{"--format=\n%M", program}, args...)...)
	command.Stderr = &stderr
	start := time.Now()
	output, err = command.Output()
	took.seconds = time.Since(start).Seconds()
	if err != nil {
		return took, nil, fmt.Errorf("%v: %w\n%s", command, err, &stderr)
	}
	took.processor = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	words := strings.Fields(stderr.String())
	_, err = fmt.Sscan(words[len(words)-1], &took.peakMiB)
	took.peakMiB /= 1024
	return took, output, err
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

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func printHead(cells ...string) {
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}
