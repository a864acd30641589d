package scenario

import (
	"context"
	"fmt"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/scenario/hadoop"
	"github.com/planstep/planstep/sim"
)

// A Scenario is checked, resolved and ready for any number of runs. Close it when they are done.
type Scenario struct {
	Inputs   Inputs
	Tree     *conf.Node // the settings as they were given, with their places
	Doc      Document   // resolved: it reruns without Hadoop's or Slurm's files and without flags
	Cluster  *cluster.Cluster
	Queues   cluster.Queue // the root
	Warnings []string

	sources    []string // the other files that gave settings: Hadoop's, Slurm's, and those of reservations
	decoder    conf.Decoder
	hadoop     *hadoop.Translation
	switched   []registry.Seam // whose policy was named by something other than what gave its options
	workload   loadedWorkload
	groups     map[string][]string // by user, from the scenario and its files of groups
	choices    map[registry.Seam]choice
	action     sim.Action          // the keys beside the preemption's own
	estimation sim.Estimation      // beside the estimator's
	planning   reservation.Options // and beside the planner's
}

// Parse merges and decodes the inputs and chooses the policies, but reads no trace.
func Parse(in Inputs) (*Scenario, error) {
	s := &Scenario{Inputs: in, choices: map[registry.Seam]choice{}}
	if err := s.merge(); err != nil {
		return nil, err
	}
	if err := s.decode(); err != nil {
		return nil, s.Tree.Locate(err)
	}
	return s, s.Tree.Locate(s.choosePolicies())
}

// Load is Parse, and then Resolve.
func Load(ctx context.Context, in Inputs) (*Scenario, error) {
	s, err := Parse(in)
	if err != nil {
		return nil, err
	}
	if err := s.Resolve(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Resolve reads the workload of a parsed scenario, and makes its cluster and queues. After an error nothing is left to
// close.
func (s *Scenario) Resolve(ctx context.Context) error {
	steps := []func(context.Context) error{
		s.loadWorkload, s.chooseStep, s.resolveCluster, s.fill, s.loadTypical, s.checkWorkload,
		s.checkReplay, s.resolveGroups, s.resolveReservations,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			_ = s.Close() // the first error is the one to tell
			return s.Locate(err)
		}
	}
	s.warnOfBounds()
	s.keepUsageIfRead()
	s.warnOfIgnoredKeys()
	return nil
}

func (s *Scenario) resolveCluster(context.Context) (err error) {
	s.conformToHadoop()
	if err := s.trustLoggedQueues(); err != nil {
		return err
	}
	s.Cluster, err = cluster.New(s.Doc.Cluster.Spec)
	if err != nil {
		return fault.Under(err, "cluster")
	}
	return s.resolveQueues()
}

// Locate adds file and line to bad input that names a key, such as a policy's refusal at the start of a run.
func (s *Scenario) Locate(err error) error {
	if !fault.Is(err) || fault.From(err).Key == "" {
		return err
	}
	return s.Tree.Locate(err)
}

func (s *Scenario) decode() error {
	if node := s.Tree.Get("version"); node != nil {
		if version, _ := strconv.Atoi(node.Text); version > Version { // the decoder refuses what is no number
			return fault.Key("version", "format %d is newer than this program, which reads %d; use a newer Planstep",
				version, Version)
		}
	}
	var declared []cluster.Type
	if node := s.Tree.Find("cluster.resources"); node != nil {
		if err := s.decoder.Decode(node, &declared); err != nil {
			return fault.Under(err, "cluster", "resources")
		}
	}
	s.decoder.Types = cluster.Types(declared).Names()
	return s.decoder.Decode(s.Tree, &s.Doc)
}

func (s *Scenario) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// Resolved returns the scenario with every default stated.
func (s *Scenario) Resolved() *conf.Node { return conf.Encode(s.Doc) }
