package scenario_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/reports/audit"
	"github.com/planstep/planstep/scenario"
)

func TestWorkloadFiles(t *testing.T) { simtest.Golden(t, "testdata/workload/*.txtar") }

// twoRows is a log of two jobs, 100 s apart, that each hold 10 processors for 700 s.
const twoRows = "1 0 0 700 10 -1 -1 10 700 -1 1 1 -1 -1 -1 -1 -1 -1\n2 100 0 700 10 -1 -1 10 700 -1 1 1 -1 -1 -1 -1 -1 -1\n"

func TestWhereTheClusterComesFrom(t *testing.T) {
	const (
		pool     = "workload: {trace: log}\n-- log --\n; MaxProcs: 10\n" + twoRows
		bare     = "workload: {trace: log}\n-- log --\n" + twoRows
		groups   = "cluster: {nodes: [{count: 6, vcores: 2}, {count: 2, vcores: 8, label: big}]}"
		byRule   = "sized by rule, for an offered load of at most 0.7: "
		resized  = ", resized by --nodes, --node-size or cluster.size: "
		assumed  = ", spread for slurm over an assumed number of nodes (see --node-size): "
		told     = ", spread for slurm over the trace's number of nodes: "
		ruleNode = "memory: 65536, vcores: 16"
	)
	jobs := func(stages string) string { return "workload: {jobs: {stages: [" + stages + "]}}" }
	header := func(lines string) string { return "workload: {trace: log}\n-- log --\n" + lines + "\n" + twoRows }
	native := func(header string, vcores int) string {
		return fmt.Sprintf("workload: {trace: log}\n-- log --\n{%s}\n"+`{"stages": {"vcores": %d, "duration": 9}}`, header, vcores)
	}
	for _, c := range []struct{ text, settings, want string }{
		{pool, "scheduler=slurm", "from the trace" + assumed + "[{count: 10, vcores: 1}]"},
		{pool, "scheduler=slurm cluster.size.nodes=2", "from the trace" + resized + "[{count: 2, vcores: 5}]"},
		{bare, "scheduler=slurm", "a pool " + strings.TrimSuffix(byRule, ": ") + assumed + "[{count: 32, vcores: 1}]"},
		{header("; MaxProcs: 80640"), "scheduler=slurm", "from the trace" + assumed + "[{count: 1008, vcores: 80}]"},
		{header("; MaxProcs: 64\n; MaxNodes: 8"), "scheduler=slurm", "from the trace" + told + "[{count: 8, vcores: 8}]"},
		{header("; MaxProcs: 64\n; MaxNodes: 7"), "scheduler=slurm", "from the trace" + assumed + "[{count: 8, vcores: 8}]"},
		{header("; MaxProcs: 64\n; MaxNodes: 1"), "scheduler=slurm", "from the trace: [{count: 1, vcores: 64}]"},
		{header("; MaxProcs: 64\n; MaxNodes: 8"), "scheduler=easy", "from the trace: [{count: 1, vcores: 64}]"},
		{native(`"cluster": {"nodes": {"vcores": 64}}, "pool_nodes": 4`, 1), "scheduler=slurm",
			"from the trace" + told + "[{count: 4, vcores: 16}]"},
		{native(`"cluster": {"nodes": {"vcores": 64}}`, 8), "scheduler=slurm",
			"from the trace" + assumed + "[{count: 8, vcores: 8}]"},
		{native(`"cluster": {"nodes": {"vcores": 64, "name": "big"}}`, 1), "scheduler=slurm",
			"from the trace: [{count: 1, name: big, vcores: 64}]"},
		{pool, "", "from the trace: [{count: 1, vcores: 10}]"},
		{pool, "cluster.size.nodes=4", "from the trace" + resized + "[{count: 2, vcores: 3}, {count: 2, vcores: 2}]"},
		{pool, "cluster.size.node.vcores=4", "from the trace" + resized + "[{count: 3, vcores: 4}]"},
		{pool, "cluster.size.nodes=2 cluster.size.node.vcores=8", "from the trace" + resized + "[{count: 2, vcores: 8}]"},
		{pool, "cluster.min_allocation.memory=1Gi", "from the trace: [{count: 1, vcores: 10, memory: 10240}]"},
		{pool, "cluster.nodes.vcores=64", "from the scenario: [{count: 1, vcores: 64}]"},
		// 14,000 vcore-seconds in the 700 s of a job are 20 vcores, and 28.6 at a load of 0.7.
		{bare, "", "a pool " + byRule + "[{count: 1, vcores: 32}]"},
		{bare, "cluster.size.node.vcores=4", byRule + "[{count: 8, memory: 65536, vcores: 4}]"},
		{groups, "cluster.size.nodes=100", "from the scenario" + resized + "[{count: 75, vcores: 2}, {count: 25, vcores: 8, label: big}]"},
		{groups, "cluster.size.nodes=1", "from the scenario" + resized + "[{count: 1, vcores: 2}]"},
		{jobs("{duration: 9}"), "cluster.size.nodes=3", "as --nodes or cluster.size asks: [{count: 3, " + ruleNode + "}]"},
		{jobs("{duration: 9, memory: 100Gi}"), "", byRule + "[{count: 2, memory: 102400, vcores: 16}]"},
		{jobs("{duration: 1, count: 5, gang: true, vcores: 9}, {duration: 99}"), "", byRule + "[{count: 5, " + ruleNode + "}]"},
		{jobs("{duration: 9, label: '*'}, {duration: 9, gpu: 2, label: 'v100|t4'}"), "",
			byRule + "[{count: 1, " + ruleNode + "}, {count: 1, " + ruleNode + ", gpu: 8, label: v100}]"},
	} {
		s := simtest.Load(t, "-- scenario.yaml --\n"+c.text, strings.Fields(c.settings)...)
		if got := s.ClusterOrigin() + ": " + conf.Encode(s.Doc.Cluster.Nodes).String(); got != c.want {
			t.Errorf("%.60q with %s:\ngot  %s\nwant %s", c.text, c.settings, got, c.want)
		}
	}
}

func TestSlurmBackfillsOnAPool(t *testing.T) {
	// Job 2 has to wait for job 1, and needs 6 of the 8 processors. Job 3 can have the other two, though it outlasts job 1.
	s := simtest.Load(t, `-- scenario.yaml --
scheduler: slurm
workload: {trace: log}
-- log --
; MaxProcs: 8
1 0 0 3600 4 -1 -1 4 3600 -1 1 1 -1 -1 -1 -1 -1 -1
2 10 0 3600 6 -1 -1 6 3600 -1 1 1 -1 -1 -1 -1 -1 -1
3 20 0 9000 2 -1 -1 2 9000 -1 1 1 -1 -1 -1 -1 -1 -1
`)
	first := simtest.Run(t, s)
	if start := first.Find("3").Start; start > cluster.Minute {
		t.Errorf("job 3 starts at %v, and not in the first backfill pass after it came", start)
	}
	if again := simtest.Run(t, simtest.Load(t, string(s.Text()))); again.Schedule(true) != first.Schedule(true) {
		t.Errorf("the resolved scenario runs as\n%s\nand not as\n%s", again.Schedule(true), first.Schedule(true))
	}
}

func TestSlurmWarnsOfAPoolThatIsStated(t *testing.T) {
	const text = "scheduler: slurm\ncluster: {nodes: {vcores: 8}}\nworkload: {jobs: {stages: {vcores: 1, duration: 9}}}"
	for setting, want := range map[string]bool{"seed=1": true, "cluster.size.nodes=2": false, "scheduler=easy": false} {
		warnings := strings.Join(simtest.Load(t, text, setting).Warnings, "\n")
		if strings.Contains(warnings, "backfill books whole nodes") != want {
			t.Errorf("with %s the warnings are %q", setting, warnings)
		}
	}
}

func TestVariantsShareOneReadingOfATrace(t *testing.T) {
	var files scenario.Files
	defer files.Close()
	stdin := strings.NewReader(twoRows) // which can be read only once
	load := func(assignment string) (*scenario.Scenario, error) {
		in := scenario.Inputs{Stdin: stdin}
		for _, text := range []string{"workload.trace=-", assignment} {
			setting, _ := scenario.ParseSetting("--set", text)
			in.Settings = append(in.Settings, setting)
		}
		s, err := scenario.Parse(in)
		if err != nil {
			return nil, err
		}
		s.Share(&files)
		return s, s.Resolve(t.Context())
	}
	var runs errgroup.Group
	for _, variant := range []string{"scheduler=easy", "seed=2", "workload.jitter=5s"} {
		runs.Go(func() error {
			s, err := load(variant)
			if err != nil {
				return err
			}
			record, err := simtest.Try(s)
			if err == nil && len(record.Jobs) != 2 {
				t.Errorf("%s ran %d jobs", variant, len(record.Jobs))
			}
			return err
		})
	}
	if err := runs.Wait(); err != nil {
		t.Fatal(err)
	}
	if _, err := load("workload.swf.width=allocated"); err == nil || !strings.Contains(err.Error(), "read twice") {
		t.Errorf("reading standard input in another way: got %v", err)
	}
}

// Every SWF and SWIM file runs as it is and passes the audit. Of the largest, which take seconds, the first jobs do.
func TestCorpusTracesRunAndPassTheAudit(t *testing.T) {
	swf, _ := filepath.Glob(simtest.Corpus(t, "swf/*.swf.gz"))
	swim, _ := filepath.Glob(simtest.Corpus(t, "swim/*"))
	if len(swf) == 0 || len(swim) == 0 {
		t.Fatal("the corpus lacks SWF or SWIM files")
	}
	for _, path := range append(swf, swim...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			settings := []string{"workload.trace=" + path, "workload.first=30000", "scheduler=easy"}
			if strings.Contains(path, ".tsv") {
				settings = []string{settings[0], "workload.first=6000"}
			}
			s, dir := simtest.Load(t, "", settings...), filepath.Join(t.TempDir(), "result")
			summary, err := s.Record(t.Context(), scenario.Recording{Dir: dir})
			if err != nil {
				t.Fatal(err)
			}
			if finished := summary.Metrics["jobs.finished"]; finished != float64(s.JobCount()) {
				t.Errorf("%v of %d jobs finished", finished, s.JobCount())
			}
			if err := audit.Check(t.Context(), dir); err != nil {
				t.Error(err)
			}
		})
	}
}
