package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/external"
)

var serveCommand = command{
	name: "serve", args: "[SCENARIO]",
	summary:  "load a workload once, and run episodes of it for another program, over standard input and output",
	examples: []string{`echo '{"episode": {"start": 100, "jobs": 256}}' | simulate serve --trace jobs.swf.gz`},
	setup: func(flags *pflag.FlagSet) action {
		given := addScenarioFlags(flags)
		return func(ctx context.Context, con *console, args []string) error {
			if con.caller != nil {
				return fault.New("serve is running already; ask it to load a scenario")
			}
			signal.Ignore(syscall.SIGPIPE) // a caller that is gone must not keep us from removing our files
			caller, ctx := external.NewCaller(ctx, con.in, con.out)
			s := &server{console: console{in: noInput{}, err: con.err, caller: caller}}
			defer s.unload()
			if len(args)+flags.NFlag() > 0 {
				loaded, err := s.load(ctx, given, args)
				if err != nil {
					return err
				}
				caller.Tell(loaded)
			}
			return s.serve(ctx)
		}
	},
}

// serve runs the other commands, so it cannot stand in their list from the start.
func init() { commands = append(commands, serveCommand) }

// noInput is the standard input of what a server runs.
type noInput struct{}

func (noInput) Read([]byte) (int, error) {
	return 0, errors.New("under simulate serve, standard input carries the requests; give a file")
}

// A request is one line from the caller. It has one of Command, Load and Episode; docs/external.md describes them.
type request struct {
	Functions []external.Function `json:"functions"`
	Scenario  string              `json:"scenario"` // its text, in place of a file
	Command   []string            `json:"command"`
	Load      []string            `json:"load"`
	Episode   *episode            `json:"episode"`
}

// A message goes to the caller.
type message map[string]any

// A server answers the requests of the program that started it.
type server struct {
	console
	*library // nil until a scenario is loaded
}

func (s *server) serve(ctx context.Context) error {
	for {
		var r request
		var answer message
		err := s.caller.Receive(&r)
		if err == nil {
			answer, err = s.answer(ctx, &r)
		}
		switch cause := context.Cause(ctx); {
		case errors.Is(cause, external.ErrCallerGone), errors.Is(cause, context.Canceled):
			return nil // a signal too is a proper way to end a server
		case cause != nil:
			return cause
		case errors.Is(err, external.ErrAbandoned):
			answer = message{"abandoned": true}
		case err != nil:
			answer = message{"error": err.Error(), "bad_input": fault.Is(err)}
		}
		s.caller.Tell(answer)
	}
}

func (s *server) answer(ctx context.Context, r *request) (message, error) {
	for _, function := range r.Functions {
		if err := s.caller.Offer(function); err != nil {
			return nil, err
		}
	}
	s.scenarioText = r.Scenario
	switch {
	case r.Command != nil && r.Load == nil && r.Episode == nil:
		var printed strings.Builder
		con := s.console
		con.out, con.args = &printed, r.Command
		err := dispatch(ctx, &con, r.Command)
		return message{"output": printed.String()}, err
	case r.Load != nil && r.Command == nil && r.Episode == nil:
		return s.loadFromWords(ctx, r.Load)
	case r.Episode != nil && r.Command == nil && r.Load == nil:
		return s.runEpisode(ctx, r.Episode)
	}
	return nil, fault.New("a request needs exactly one of command, load and episode")
}

// loadFromWords takes what would follow `simulate serve` on a command line.
func (s *server) loadFromWords(ctx context.Context, words []string) (loaded message, err error) {
	load := command{name: "serve", args: "[SCENARIO]"}
	load.setup = func(flags *pflag.FlagSet) action {
		given := addScenarioFlags(flags)
		return func(ctx context.Context, _ *console, args []string) (err error) {
			loaded, err = s.load(ctx, given, args)
			return err
		}
	}
	err = load.run(ctx, &console{out: io.Discard}, words)
	return loaded, err
}

func (s *server) load(ctx context.Context, given *scenarioFlags, args []string) (message, error) {
	s.unload()
	in, err := given.inputs(&s.console, args)
	if err != nil {
		return nil, err
	}
	s.library = &library{inputs: in}
	episodes, err := s.episodesUnder(ctx, nil, s.warn)
	if err != nil {
		s.unload()
		return nil, err
	}
	return message{"loaded": message{"jobs": len(episodes.Jobs), "largest": external.LargestOf(episodes.Jobs)}}, nil
}

func (s *server) unload() {
	if s.library != nil {
		s.files.Close()
		s.library = nil
	}
}

func (s *server) runEpisode(ctx context.Context, wanted *episode) (message, error) {
	if s.library == nil {
		return nil, fault.New("no scenario is loaded; name one on the command line, or send load first")
	}
	episodes, err := s.episodesUnder(ctx, wanted.Set, s.warn)
	if err != nil {
		return nil, err
	}
	summary, err := episodes.Run(ctx, wanted.Start, wanted.Jobs)
	if err != nil {
		return nil, err
	}
	s.warn(summary.Warnings...)
	text, err := summary.JSON()
	return message{"summary": json.RawMessage(text)}, err
}
