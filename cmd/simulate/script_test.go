package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"simulate": main}) }

// TestScripts runs the command as a user would. A script finds the repository in $REPO and, after
// `[!corpus] skip`, the corpus in $CORPUS. `status N ARGS...` runs simulate and expects that exit status.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	corpus := os.Getenv("PLANSTEP_CORPUS")
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: os.Getenv("PLANSTEP_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("CORPUS", corpus)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "corpus" {
				return false, errors.New("unknown condition " + name)
			}
			return corpus != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	got := 0
	err := ts.Exec("simulate", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if (strconv.Itoa(got) == args[0]) == negated {
		ts.Fatalf("exit status %d", got)
	}
}
