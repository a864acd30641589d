package traces

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/workload"
)

// The states of jobs that had not ended when their log did.
const (
	logPending = "pending"
	logRunning = "running"
)

// stateWords holds the states that other words mean.
var stateWords = map[string]string{
	"complete": workload.LogCompleted, "pass": workload.LogCompleted, "success": workload.LogCompleted,
	"succeeded": workload.LogCompleted, "finished": workload.LogCompleted, "done": workload.LogCompleted,
	"fail": workload.LogFailed, "canceled": workload.LogCancelled, "killed": workload.LogCancelled,
	"queued": logPending, "waiting": logPending, "out_of_me": "out_of_memory",
}

// logState returns a state as [workload.Log] has it. Slurm adds who cancelled a job, and a + where it cuts that off.
func logState(text string) string {
	if isBlank(text) {
		return ""
	}
	word, _, _ := strings.Cut(strings.ToLower(strings.TrimSuffix(text, "+")), " by")
	return cmp.Or(stateWords[word], strings.ToValidUTF8(word, "\ufffd"))
}
