// Package cli is the simulate command. A program that registers policies of its own and then calls [Main] is the whole
// command, with those policies in it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/internal/version"
	"github.com/planstep/planstep/policies/external"
)

// Exit statuses.
const (
	done     = 0
	failed   = 1
	badInput = 2
)

// A command is one of simulate's subcommands.
type command struct {
	name     string // one word, or two as in "trace info"
	args     string // as in "DIR [JOB]"
	summary  string
	examples []string
	setup    func(flags *pflag.FlagSet) action // declares the flags
}

// An action is what a command does once its flags are parsed.
type action func(ctx context.Context, con *console, args []string) error

// commands are in the order of the help.
var commands = []command{
	demoCommand, runCommand, compareCommand, sizeCommand, tuneCommand, explainCommand, reportCommand, exportCommand,
	auditCommand, checkCommand, traceInfoCommand, traceConvertCommand, traceGenerateCommand, listCommand,
}

// A console is where a command reads and writes. Whatever may hold the user's text goes through say or tell.
type console struct {
	in       io.Reader
	out, err io.Writer
	args     []string // the whole command line, without the program's name

	// Under serve, warnings and progress go to the caller, who may give the scenario as text.
	caller       *external.Caller
	scenarioText string
}

// say prints a command's answer.
func (c *console) say(text string) error {
	_, err := io.WriteString(c.out, human.Inert(text))
	return err
}

// tell prints a line beside the answer.
func (c *console) tell(line string) { fmt.Fprintln(c.err, human.Inert(line)) }

func (c *console) warn(warnings ...string) {
	for _, warning := range warnings {
		if c.caller != nil {
			c.caller.Tell(message{"warning": human.Inert(warning)})
		} else {
			c.tell("warning: " + warning)
		}
	}
}

func (c *console) commandLine() string { return "simulate " + shellquote.Join(c.args...) }

// Main runs the command on the process's arguments, and exits. The first interrupt ends the work cleanly.
func Main() {
	collectRarely()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A later interrupt ends the process at once, but one that is sent twice, as timeout(1) does, must not.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	os.Exit(Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run runs the command and returns its exit status: 0 when done, 1 on failure, 2 on bad usage or input.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	con := &console{in: stdin, out: stdout, err: stderr, args: args}
	err := dispatch(ctx, con, args)
	switch {
	case err == nil:
		return done
	case ctx.Err() != nil:
		con.tell("simulate: interrupted")
		return failed
	}
	con.tell("simulate: " + err.Error())
	if fault.Is(err) {
		return badInput
	}
	return failed
}

func dispatch(ctx context.Context, con *console, args []string) error {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	if len(args) == 0 {
		printOverview(con.err, "")
		return fault.New("name a command")
	}
	if args[0] == "--version" || args[0] == "version" {
		_, err := fmt.Fprintln(con.out, "simulate", version.String())
		return err
	}
	var names []string
	for _, c := range commands {
		if words := strings.Fields(c.name); len(args) >= len(words) && slices.Equal(words, args[:len(words)]) {
			return c.run(ctx, con, args[len(words):])
		}
		names = append(names, c.name)
	}
	if last := args[len(args)-1]; (last == "--help" || last == "-h") && len(args) <= 2 {
		group := strings.Join(args[:len(args)-1], "")
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, group) }) {
			printOverview(con.out, group)
			return nil
		}
	}
	name := args[0]
	inGroup := func(known string) bool { return strings.HasPrefix(known, name+" ") }
	if len(args) > 1 && slices.ContainsFunc(names, inGroup) {
		name += " " + args[1]
	}
	return fault.New("%s", fault.Unknown("command", name, names))
}

func (c command) run(ctx context.Context, con *console, args []string) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	act := c.setup(flags)
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		dashes := "--"
		if unknown.GetSpecifiedShortnames() != "" {
			dashes = "-"
		}
		return fault.New("%s", fault.Unknown("flag", dashes+unknown.GetSpecifiedName(), names))
	}
	words := strings.Fields(c.args)
	needed := len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word[0] == '[' }))
	switch given := flags.NArg(); {
	case errors.Is(err, pflag.ErrHelp):
		c.printHelp(con.out, flags)
		return nil
	case err != nil:
		return fault.New("%v; see simulate %s --help", err, c.name)
	case given < needed || given > len(words) && !strings.Contains(c.args, "..."):
		return fault.New("found %d arguments; use: %s", given, c.usage())
	}
	return act(ctx, con, flags.Args())
}
