package campaign

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/slurm"
	"github.com/planstep/planstep/policies/slurm/accounts"
	"github.com/planstep/planstep/policies/slurm/priority"
)

// slurmSite returns the options of the scheduler slurm that must suit the nodes, the queues and the jobs of a random
// scenario, or each other.
func slurmSite(r *rand.Rand, text, action string) map[string]string {
	site := map[string]string{"quirks": simtest.OneOf(r, "true", "false")}
	preemption := simtest.OneOf(r, "none", "partition_prio", "partition_prio", "qos", "qos")
	if action == "suspend" { // which Slurm's preemption refuses
		preemption = "none"
	}
	site["preempt_type"], site["preempt_mode"] = preemption, "off"
	if preemption != "none" {
		site["preempt_mode"] = simtest.OneOf(r, "requeue", "requeue", "cancel")
	}
	if r.IntN(3) > 0 {
		site["priority"] = drawPriority(r)
	}
	hasQOS := preemption == "qos" || r.IntN(2) == 0
	if hasQOS {
		site["accounting"] = drawAccounting(r)
	}
	if preemption == "partition_prio" || r.IntN(2) == 0 {
		site["partitions"] = drawPartitions(r, text, hasQOS)
	}
	if r.IntN(3) == 0 {
		site["nodes"] = fmt.Sprintf("[{names: n0, weight: %d, threads: %d}, {names: 'n[1-2]', %s}]", r.IntN(3),
			1+r.IntN(2), simtest.OneOf(r, "weight: 5", "threads: 2", "mem_spec_limit: 500", "down: true"))
	}
	return site
}

func drawPriority(r *rand.Rand) string {
	stated := map[string]string{"type": "multifactor", "calc_period": simtest.OneOf(r, values["calc_period"]...)}
	for _, factor := range strings.Fields("age assoc fairshare job_size partition qos") {
		stated["weight_"+factor] = simtest.OneOf(r, "0", "1000", "10000")
	}
	return drawn[priority.Options](r, 3, stated)
}

// drawAccounting returns the accounts, the users and the QOS that the jobs of [simtest.Features.BatchJobs] name.
func drawAccounting(r *rand.Rand) string {
	oneIn := simtest.OneOf(r, 12, 40) // the chance of each limit
	var tree, qos []string
	for _, account := range []string{"a0", "a1"} {
		var users []string
		for _, user := range []string{"u0", "u1", "u2"} {
			users = append(users, drawn[accounts.User](r, 2*oneIn, map[string]string{"name": user}))
		}
		tree = append(tree, drawn[accounts.Account](r, oneIn,
			map[string]string{"name": account, "qos": "[normal, high, low]", "users": list(users)}))
	}
	for _, stated := range []map[string]string{
		{"name": "low"}, {"name": "normal", "priority": "5", "preempt": "[low]"},
		{"name": "high", "priority": "10", "preempt": "[normal, low]"},
	} {
		qos = append(qos, drawn[accounts.QOS](r, oneIn, stated))
	}
	return fmt.Sprintf("{enforce: %s, accounts: %s, qos: %s}",
		simtest.OneOf(r, "associations", "limits", "[limits, qos]", "safe"), list(tree), list(qos))
}

var groupCount = regexp.MustCompile(`(?m)^    - \{count: (\d+)`)

// drawPartitions returns a partition for each leaf. Some lack the last third of the nodes.
func drawPartitions(r *rand.Rand, text string, hasQOS bool) string {
	nodes := 0
	for _, match := range groupCount.FindAllStringSubmatch(text, -1) {
		count, _ := strconv.Atoi(match[1]) // it is digits
		nodes += count
	}
	var partitions []string
	leaves, _ := leavesOf(text)
	for _, leaf := range leaves {
		stated := map[string]string{"name": leaf, "priority_tier": simtest.OneOf(r, "1", "1", "2", "3")}
		if r.IntN(4) == 0 {
			stated["nodes"] = fmt.Sprintf("'n[0-%d]'", nodes-1-nodes/3)
		}
		if hasQOS && r.IntN(6) == 0 {
			stated["qos"] = "low"
		}
		partitions = append(partitions, drawn[slurm.PartitionOptions](r, 12, stated))
	}
	return list(partitions)
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func TestTheScenariosOfSlurmReachItsRules(t *testing.T) {
	counts := map[string]int{}
	c := combination{scheduler: "slurm", planner: "aligned", preemption: "none", action: "kill"}
	for seed := range uint64(60) {
		_, s, found := accepted(t, t.TempDir(), c, false, seed, counts)
		if found != nil {
			t.Fatal(found)
		}
		count(simtest.Run(t, s, giveUp), c.scheduler, counts)
		_ = s.Close() // it has no files open
	}
	rejected, finished := counts["under slurm, jobs rejected"], counts["under slurm, jobs finished"]
	if 2*rejected > finished {
		t.Errorf("%d jobs are rejected, and only %d finish", rejected, finished)
	}
	for _, what := range []string{"containers preempted", "containers lost", "waits with the cause another_jobs_turn",
		"waits with the cause application_limit", "waits with the cause queue_maximum",
		"waits with the cause partition_limit", "waits with the cause not_eligible"} {
		if counts[what] == 0 {
			t.Errorf("there are no %s, but only %v", what, counts)
		}
	}
}
