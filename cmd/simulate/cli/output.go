package cli

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/folder"
)

// outputFlags are the flags of every command that writes a result folder.
type outputFlags struct {
	dir, stem                    string
	force, noCharts, json, quiet bool
}

// addOutputFlags declares them. Without --out, the folder is named after the stem.
func addOutputFlags(flags *pflag.FlagSet, stem string) *outputFlags {
	f := &outputFlags{stem: stem}
	flags.StringVar(&f.dir, "out", "",
		"the result's `DIR` (default: the first free one of "+stem+"-1, "+stem+"-2, ...)")
	flags.BoolVar(&f.force, "force", false, "replace an earlier result in that folder; your own files there stay")
	flags.BoolVar(&f.noCharts, "no-charts", false, "leave out the charts and report.html")
	f.addPrinting(flags)
	return f
}

func (f *outputFlags) addPrinting(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "print JSON in place of text")
	flags.BoolVar(&f.quiet, "quiet", false, "print only warnings, errors, and what --json asks for")
}

// claim keeps other commands out of the folder until the draft is discarded. It names the folder if --out has not.
func (f *outputFlags) claim(begin func(dir string, force bool) (*folder.Draft, error)) (*folder.Draft, error) {
	if f.dir != "" {
		return begin(f.dir, f.force)
	}
	draft, err := folder.BeginUnused(f.stem)
	if err == nil {
		f.dir = draft.Name
	}
	return draft, err
}

// whereabouts is the last line of a command's output.
func (f *outputFlags) whereabouts(what string) string {
	text, page := "The "+what+" is in "+f.dir, filepath.Join(f.dir, folder.PageFile)
	if _, err := os.Stat(page); err == nil {
		text += ", and its report is " + page
	}
	return text
}

// print writes a result to standard output in the form that was asked for.
func (f *outputFlags) print(con *console, asJSON func() ([]byte, error), asText string) error {
	if f.json {
		text, err := asJSON()
		if err != nil {
			return err
		}
		asText = string(text)
	} else if f.quiet {
		return nil
	}
	return con.say(asText)
}

func jsonOf(value any) func() ([]byte, error) {
	return func() ([]byte, error) {
		text, err := json.MarshalIndent(value, "", "  ")
		return append(text, '\n'), err
	}
}
