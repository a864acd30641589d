// Speed measures the figures of docs/performance.md, and prints them as Markdown tables. Run it from the top of the
// repository on an idle machine; it needs gzip, GNU time and timeout, and Python.
//
//	PLANSTEP_CORPUS=DIR go run ./internal/speed [-runs 3] [-cases DIR] [-only PATTERN] PART...
//
// The parts are traces, corpus, large, growth, shapes and hadoop, which times the Hadoop driver on the cases and needs
// a JDK and Maven. Without a name it measures all but the last.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"time"
)

var parts = map[string]func(*bench) error{
	"traces": (*bench).traces, "corpus": (*bench).everyTrace, "large": (*bench).large,
	"growth": (*bench).growth, "shapes": (*bench).shapes, "hadoop": (*bench).hadoop,
}

func main() {
	b := &bench{corpus: os.Getenv("PLANSTEP_CORPUS")}
	flag.IntVar(&b.runs, "runs", 3, "times that each command is timed; the longest are timed once")
	flag.DurationVar(&b.limit, "limit", time.Minute, "how long a run of the part corpus may take")
	flag.StringVar(&b.cases, "cases", "", "a folder of large conformance cases, as *.txtar.gz")
	flag.StringVar(&b.dir, "keep", "", "a folder in which to leave the binary and the scenarios")
	flag.TextVar(&b.only, "only", regexp.MustCompile(""), "measure only the rows whose names match")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"traces", "corpus", "large", "growth", "shapes"}
	}
	if err := b.measure(names); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) measure(names []string) (err error) {
	for _, name := range names {
		if parts[name] == nil {
			return fmt.Errorf("%q is nothing to measure; name traces, corpus, large, growth, shapes or hadoop", name)
		}
	}
	if b.corpus == "" || b.runs < 1 {
		return errors.New("set PLANSTEP_CORPUS to the folder of the traces, and -runs to at least 1")
	}
	if b.dir == "" {
		b.dir, err = os.MkdirTemp("", "planstep-speed")
		if err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	err = b.prepare()
	for i := 0; i < len(names) && err == nil; i++ {
		fmt.Println()
		err = parts[names[i]](b)
	}
	return err
}
