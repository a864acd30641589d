package slurm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/scenario"
)

const (
	site = "-- slurm.conf --\nSelectType=select/cons_tres\nNodeName=n[1-4] CPUs=8 RealMemory=1000\nPartitionName=main Nodes=ALL Default=YES\n"
	dump = site + "-- sacctmgr.dump --\nCluster - 'c'\nParent - 'root'\nAccount - 'lab'\nParent - 'lab'\n"
	job  = "-- scenario.yaml --\nworkload: {jobs: [{user: ann, stages: [{vcores: 1, duration: 1m}]}]}\n"
)

// screen loads an archive of Slurm's files with one job, and starts the scheduler.
func screen(t *testing.T, files string, settings ...string) (*scenario.Scenario, error) {
	in, err := simtest.Unpack(t.TempDir(), simtest.Archive(job+files), settings...)
	if err != nil {
		return nil, err
	}
	s, err := scenario.Load(t.Context(), in)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = s.Close() })
	_, err = s.Screen(t.Context())
	return s, err
}

func TestSettingsBecomeKeys(t *testing.T) {
	const lab = "scheduler.accounting.accounts.lab."
	for _, c := range []struct{ files, key, want, warning string }{
		{site + "killwait = 45 # seconds", "scheduler.kill_wait", "45s", ""},
		{site + "KillWait=1\r\nKillWait=2\r\n", "scheduler.kill_wait", "2s", ""},
		{site + "SchedulerParameters=bf_window=120,\\\nBF_Continue", "scheduler.bf_window", "2h", ""},
		{site + "SchedulerParameters=bf_interval=-1", "scheduler.backfill", "false", ""},
		{site + "SchedulerParameters=bf_busy_nodes\nLicenses=a:1", "scheduler.backfill", "true",
			"ignored: Licenses (line 5), bf_busy_nodes (line 4)"},
		{site + "PriorityWeightFairshar=5", "scheduler.priority.weight_fairshare", "", "PriorityWeightFairshar (line 4)"},
		{site + "SlurmctldPort=1\nTopologyPlugin=topology/none", "scheduler.quirks", "true", ""},
		{site + "PriorityFlags=no_fair_tree,DEPTH_OBLIVIOUS", "scheduler.priority.flags.0", "NO_FAIR_TREE",
			"PriorityFlags=DEPTH_OBLIVIOUS (line 4)"},
		{site + "PreemptMode=SUSPEND,GANG", "scheduler.preempt_mode", "off", "PreemptMode=SUSPEND"},
		{site + "Include /etc/slurm/more.conf\n-- more.conf --\nOverTimeLimit=5", "scheduler.over_time_limit", "5m", ""},
		{site + "ClusterName=Tux\ninclude %c.conf\n-- tux.conf --\nKillWait=7", "scheduler.kill_wait", "7s", ""},

		{site + "PartitionName=p MaxTime=90", "scheduler.partitions.p.max_time", "90m", ""},
		{site + "PartitionName=p MaxTime=1:01", "scheduler.partitions.p.max_time", "2m", ""},
		{site + "PartitionName=p MaxTime=2:00:00", "scheduler.partitions.p.max_time", "2h", ""},
		{site + "PartitionName=p MaxTime=1-2", "scheduler.partitions.p.max_time", "26h", ""},
		{site + "PartitionName=p MaxTime=1-0:30", "scheduler.partitions.p.max_time", "1470m", ""},
		{site + "PartitionName=default MaxTime=5\nPartitionName=p MaxTime=infinite", "scheduler.partitions.p.max_time", "", ""},
		{site + "PartitionName=DEFAULT MaxTime=5\nPartitionName=DEFAULT LLN=YES\nPartitionName=p",
			"scheduler.partitions.p.max_time", "5m", ""},
		{site + "PartitionName=DEFAULT DefMemPerCPU=5\nPartitionName=p DefMemPerNode=9",
			"scheduler.partitions.p.def_mem_per_cpu", "", ""},
		{site + "PartitionName=p Priority=7 PriorityTier=2", "scheduler.partitions.p.priority_tier", "7", ""},
		{site + `PartitionName=p TRESBillingWeights="Mem=0.5G, CPU=1"`, "scheduler.partitions.p.billing_weights.mem",
			"0.00048828125", ""},
		{site + "NodeName=g[1,3] Feature=big\nNodeSet=s Feature=big\nPartitionName=p Nodes=n[1,2],s",
			"scheduler.partitions.p.nodes", "n[1,2],g[1,3]", ""},

		{site + "NodeName=x\u00a0CPUs=3", "cluster.nodes.x.vcores", "3", ""},
		{site + "NodeName=x Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", "cluster.nodes.x.vcores", "16", ""},
		{site + "NodeName=x CPUs=8 CoresPerSocket=8 ThreadsPerCore=2", "scheduler.nodes.1.threads", "1", ""},
		{site + "NodeName=x CPUs=8 Sockets=2", "cluster.nodes.x.vcores", "2", "the nodes have 2 CPUs"},
		{site + "NodeName=x[7] RealMemory=900 MemSpecLimit=100", "cluster.nodes.x7.memory", "800", ""},
		{site + "NodeName=x Gres=gpu:a100:2(S:0,1),gpu:t4,mps:100", "cluster.nodes.x.gpu", "3", "Gres=mps:100"},
		{site + "DownNodes=n[2-3] State=DRAIN Reason=\"a fan\"", "scheduler.nodes.1.names", "n2,n3", ""},

		{site, "scheduler.accounting.database", "false", ""},
		{site + "AccountingStorageType=accounting_storage/slurmdbd", "scheduler.accounting.database", "true",
			"there is no sacctmgr.dump"},
		{dump + "User - 'ann':Description='a: b':fairshare=2147483647", lab + "users.ann.fairshare", "parent", ""},
		{dump + "User - ann:MaxWallDurationPerJob=1-12:00:00:MaxJobs=2", lab + "users.ann.max_wall", "36h", ""},
		{dump + "User - ann:GrpTRES=mem=1.5T,gres/gpu:a100=2,cpu=4:GrpWall=5", lab + "users.ann.grp_tres",
			"cpu=4,mem=1572864", "GrpWall (line 5), GrpTRES=gres/gpu:a100 (line 5)"},
		{dump + "User - ann:QOS+=high", lab + "users.ann.qos.0", "+high", `nothing is known of the QOS "high"`},
		{dump + "-- qos.psv --\nName|MaxTRESPU|GraceTime|\nhigh|node=2K|00:00:00|",
			"scheduler.accounting.qos.high.max_tres_pu", "node=2048", ""},
		{dump + "User - ann\n-- sshare.psv --\nAccount|User|RawShares|RawUsage\nroot||1|9\n lab||1|9\n  lab|ann|1|7\n  lab|eve|1|2",
			lab + "users.ann.usage", "7", "sshare.psv:5: rows skipped: 1"},
		{site + "-- tux.cfg --\nCluster - 'tux'", "scheduler.accounting.database", "false", "tux.cfg: not read"},
	} {
		s, err := screen(t, c.files)
		if err != nil {
			t.Errorf("%s\n%v", c.files, err)
			continue
		}
		got, warnings := s.Resolved().Find(c.key).Name(), strings.Join(s.Warnings, "\n")
		if got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s\n%s is %q, with the warnings %q; want %q and %q", c.files, c.key, got, warnings, c.want, c.warning)
		}
	}
}

func TestBadInputHasItsPlace(t *testing.T) {
	for _, c := range []struct{ files, want string }{
		{site + "KillWait 30", `slurm.conf:4: "KillWait 30" is not a setting`},
		{site + "KillWait=30s", `slurm.conf:4: KillWait: "30s" is not a whole number`},
		{site + "PriorityWeightAge=99999999999", "slurm.conf:4: PriorityWeightAge: 99999999999 is too large"},
		{site + "PriorityType=priority/multifacter", `slurm.conf:4: PriorityType: unknown value "priority/multifacter"; did you`},
		{site + "SelectTypeParameters=CR_Memory", "slurm.conf:4: SelectTypeParameters: \"CR_Memory\" lets jobs share CPUs"},
		{site + "Include slurm.conf", `slurm.conf:4: "slurm.conf" includes itself`},
		{site + "Include lost.conf", `slurm.conf:4: the included file "lost.conf" is not there`},
		{site + "NodeName=n[4-5]", `slurm.conf:4: NodeName: node "n4" is declared twice`},
		{site + "NodeName=x[1-999999999]", "slurm.conf:4: NodeName: \"x[1-999999999]\" is no list of hosts"},
		{site + "PartitionName=p Nodes=n9", `slurm.conf:4: Nodes: `},
		{site + "PartitionName=main", `slurm.conf:4: PartitionName: two partitions are named "main"`},
		{site + "PartitionName=p MaxTime=2h", `slurm.conf:4: MaxTime: "2h" is not a length of time`},
		{"-- slurm.conf --\nPartitionName=p", "slurm.conf:1: no line has a NodeName"},
		{site + `NodeName="x CPUs=2"`, "slurm.conf:4: NodeName: \"x CPUs=2\" has further settings"},
		{site + "-- sacctmgr.dump --\n", "sacctmgr.dump: this has no association"},
		{dump + "Parent - 'lost'", `sacctmgr.dump:5: no line above declares the account "lost"`},
		{dump + "Account - 'LAB'", `sacctmgr.dump:5: "LAB" is declared on line 3 too`},
		{dump + "User - ann:Fairshare=many", `sacctmgr.dump:5: Fairshare: "many" is no number of shares`},
		{dump + "User - ann:GrpTRES=cpu=x", `sacctmgr.dump:5: GrpTRES: "cpu=x" is no amount`},
		{dump + "ann 3", `sacctmgr.dump:5: "ann 3" is no line of sacctmgr dump`},
		{dump + "-- qos.psv --\nName|Priority\nhigh", "qos.psv:2: the row has 1 cells"},
		{dump + "-- qos.psv --\nName|Preempt\nhigh|low", `qos.psv:2: Preempt: unknown QOS "low"`},
		{dump + "-- qos.psv --\n   Name Priority\n------- --------\n   high        3", "qos.psv: the first 50 lines lack"},
		{site + "-- set --\nPriorityWeightFairshar=1", `did you mean "PriorityWeightFairshare"?`},
		{site + "-- set --\nbf_window=2h", `--set bf_window: "2h" is not a whole number`},
		{site + "-- set --\ncluster.size.nodes=200000", "at most 100000 nodes"},
		{"-- set --\nPriorityType=priority/basic", "give its files with --slurm-conf"},
	} {
		if _, err := screen(t, c.files); !fault.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngives %v; want %s", c.files, err, c.want)
		}
	}
}

func TestFlagsTakeSlurmsKeys(t *testing.T) {
	s, err := screen(t, site+"SchedulerParameters=bf_window=60,bf_interval=10\nPriorityWeightAge=1\nDefMemPerCPU=5",
		"priorityweightage=2", "PriorityWeightAge=3", "bf_window=120", "DefMemPerNode=9")
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"priority.weight_age": "3", "bf_window": "2h", "bf_interval": "10s",
		"def_mem_per_cpu": "", "def_mem_per_node": "9"} {
		if got := s.Resolved().Find("scheduler." + key).Name(); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if name := s.OriginalName("scheduler.priority.weight_fairshare"); name != "PriorityWeightFairshare" {
		t.Errorf("a key that no line states has the name %q", name)
	}
}

func TestResizingKeepsThePartitions(t *testing.T) {
	const files = site + "NodeName=g[1-2] CPUs=2\nPartitionName=p Nodes=n[3-4],g1\nDownNodes=n1\n"
	for nodes, want := range map[string]string{
		"6":  "n1 n2 n3 n4 g1 g2; n[3-4],g1",
		"3":  "n1 n3 g1; n3,g1",
		"1":  "n3; n3",
		"12": "n1 n1+1 n2 n2+1 n3 n3+1 n4 n4+1 g1 g1+1 g2 g2+1; n3,n3+[1-1],n4,n4+[1-1],g1,g1+[1-1]",
	} {
		s, err := screen(t, files, "cluster.size.nodes="+nodes)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, n := range s.Cluster.Nodes {
			names = append(names, n.Name)
		}
		if got := strings.Join(names, " ") + "; " + s.Tree.Find("scheduler.partitions.p.nodes").Text; got != want {
			t.Errorf("%s nodes: got %s, want %s", nodes, got, want)
		}
	}
}

func TestAResultRerunsWithoutSlurmsFiles(t *testing.T) {
	for _, name := range []string{"limits/mix-014", "limits/mix-027", "limits/mix-030", "schedule/mix-004"} {
		text, err := os.ReadFile("../../conformance/slurm/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		s := simtest.Load(t, string(text))
		again := simtest.Load(t, string(s.Text()))
		if err := simtest.SameTables(simtest.Audit(t, s), simtest.Audit(t, again)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPublicConfigurations(t *testing.T) {
	for name, want := range map[string]struct {
		nodes, cpus, gpus, partitions int64
		refusal                       string
	}{
		"cirrus": {407, 14880, 152, 11, ""}, "rocks": {33, 1153, 0, 5, ""}, "tara": {10, 48, 0, 5, ""}, "ci": {12, 12, 0, 10, ""},
		"nodesets": {refusal: "no line has a PartitionName other than DEFAULT"}, "dynamic": {refusal: "no line has a NodeName"},
	} {
		in, err := simtest.Unpack(t.TempDir(), simtest.Archive(job))
		if err != nil {
			t.Fatal(err)
		}
		in.SlurmConf = []string{simtest.Corpus(t, filepath.Join("slurm-conf", name))}
		s, err := scenario.Load(t.Context(), in)
		if err != nil {
			if want.refusal == "" || !strings.Contains(err.Error(), want.refusal) || fault.From(err).Place.Line == 0 {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		if _, err := s.Screen(t.Context()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		got := want
		got.nodes, got.cpus, got.gpus, got.refusal = int64(len(s.Cluster.Nodes)), 0, 0, ""
		got.partitions = int64(len(s.Resolved().Find("scheduler.partitions").Items))
		for _, node := range s.Cluster.Nodes {
			got.cpus += node.Capacity[1]
			got.gpus += node.Capacity[2]
		}
		if got != want {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("NodeName=DEFAULT Sockets=2\nNodeName=g[1-2] Gres=gpu:a:2 Features=x\nNodeSet=s Feature=x\nDownNodes=g1\n"+
		"PartitionName=p Nodes=s MaxTime=1-0 QOS=high TRESBillingWeights=\"Mem=1G\"\nAccountingStorageEnforce=all\n"+
		"PriorityType=priority/multifactor\nPriorityWeightFairshare=10\nSchedulerParameters=bf_window=5",
		"User - 'ann':Fairshare=2:QOS='+high':GrpTRES=node=1:MaxWallDurationPerJob=1:00",
		"Name|Flags|MaxTRESPU\nhigh|DenyOnLimit|mem=1G", "Account|User|RawUsage|GrpTRESRaw\nlab|ann|5|cpu=3")
	f.Fuzz(func(t *testing.T, conf, users, qos, shares string) {
		if strings.Contains(strings.ToLower(conf), "include") || strings.Contains(conf+users+qos+shares, "-- ") {
			t.Skip("this could name other files")
		}
		files := strings.Replace(dump, "-- sacctmgr", conf+"\n-- sacctmgr", 1) + users + "\n-- qos.psv --\n" + qos +
			"\n-- sshare.psv --\n" + shares
		s, err := screen(t, files)
		if err != nil {
			if !fault.Is(err) || fault.From(err).Place.File == "" {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if again := simtest.Load(t, string(s.Text())); string(again.Text()) != string(s.Text()) {
			t.Fatalf("the scenario\n%s\nreads back as\n%s", s.Text(), again.Text())
		}
	})
}
