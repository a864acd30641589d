package campaign

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/sim"
)

// options draws the options of policies from their structs, so that a new one takes part by itself.
type options struct {
	r      *rand.Rand
	oneIn  int               // the chance that an option is stated; 0 is never
	stated map[string]string // by key, the options of the scheduler that are not left to chance
}

var jobOrders = []string{"shortest", "arrival", "smallest-area", "wfp3", "priority", "srtf", "srsf",
	"'estimate - wait'", "'user_usage + remaining / 1e4'", "'used_memory - pending_vcores'", "attained"}

// values are for the options whose type does not tell what is valid or worth trying, by key or by policy and key. The
// first serves where one is required.
var values = map[string][]string{
	"order":            jobOrders,
	"backfill_order":   jobOrders,
	"job_order":        jobOrders,
	"preemptive.order": append([]string{"las", "las-time", "las-time", "fcfs"}, jobOrders...),
	"queue_order":      {"share", "queue_usage", "'used_memory - guaranteed_memory'", "'0 - pending_vcores'"},
	"victim_order": {"newest", "oldest", "least-progress", "most-remaining", "lowest-priority",
		"'progress * memory'"},
	"score": {"free_memory / node_memory", "0 - free_vcores", "speed - job_containers",
		"like_containers - device_free"},
	"cost":                 {"load", "'peak + (end - arrival) / 1e5'"},
	"prediction":           {"2 * estimate", "duration * random", "last_run"},
	"limits":               {"[5, 40]", "20", "[1, 2, 3]"},
	"kubernetes.resources": {"{vcores: 3}", "{memory: 2, vcores: 1}"},
	"mappings":             {"[{user: u1, queue: b}]"},
	"placement": {"[{rule: user}]", "[{rule: specified, create: false}, {rule: default}]",
		"[{rule: user, below: {rule: default, queue: users}}]"},
	"max_running_of":     {"{u0: 1}"},
	"masters_in":         {"{a: true}"},
	"queue_max_capacity": {"60", "{memory: 12Gi, vcores: 8}"},
	"map":                {"{memory: 1Gi}", "{per_heartbeat: 2}", "{slots: 4}"},
	"reduce":             {"{per_heartbeat: 1}", "{max_memory: -1}", "{slots: 2}"},
	"min_share_timeout":  {"0", "3", "never"},
	"fair_share_timeout": {"0", "3", "never"},
	"interval":           {"0.5", "2.5", "6", "30"},
	"swap_rate":          {"500", "4000"},
	"min_user_percent":   {"20", "50"},
	"reduce_percent":     {"20", "50"},
	"percent":            {"10", "50", "100"},
	"capacity.max_jobs":  {"8", "40"},
	"max_system_jobs":    {"8", "40"},

	"bf_window":         {"90", "5m", "20m"},
	"bf_resolution":     {"1", "30", "5m"},
	"def_mem_per_cpu":   {"500", "1000"},
	"def_mem_per_node":  {"2000"},
	"max_mem_per_cpu":   {"1500", "4000"},
	"max_mem_per_node":  {"2500", "20000"},
	"calc_period":       {"1m", "2m"},
	"max_age":           {"2m", "10m"},
	"decay_half_life":   {"0", "3m"},
	"weight_tres":       {"{cpu: 1000}", "{mem: 500, node: -200}"},
	"billing_weights":   {"{cpu: 2, mem: 0.001}", "{node: 3}"},
	"max_time":          {"5m", "10m"},
	"default_time":      {"3m"},
	"min_nodes":         {"1", "1", "2"},
	"max_nodes":         {"3", "10"},
	"state":             {"up", "up", "up", "down", "drain"},
	"fairshare":         {"3", "10", "parent"},
	"usage":             {"500", "1e6"},
	"max_wall":          {"5m", "10m"},
	"grp_submit_jobs":   {"10", "20"},
	"max_submit_jobs":   {"5", "10"},
	"max_submit_pa":     {"10", "20"},
	"max_submit_pu":     {"5", "10"},
	"grp_tres":          {"cpu=12", "node=3", "mem=16G", "billing=30", "gres/gpu=1"},
	"grp_tres_mins":     {"cpu=300"},
	"grp_tres_raw":      {"cpu=100"},
	"grp_tres_run_mins": {"cpu=60", "node=20"},
	"max_tres":          {"cpu=16", "node=4"},
	"max_tres_mins":     {"cpu=60"},
	"max_tres_per_node": {"cpu=4", "mem=6G"},
	"min_tres":          {"cpu=2"},
	"max_tres_pa":       {"cpu=16", "node=3"},
	"max_tres_pu":       {"cpu=8", "node=2"},
}

func (o options) policies(c combination) string {
	text := o.policy(registry.Scheduler, c.scheduler, "")
	o.stated = nil
	if c.placer != "" {
		text += o.policy(registry.Placer, c.placer, "")
	}
	text += o.policy(registry.Planner, c.planner, o.keys("", reflect.TypeFor[reservation.Options]()))
	o.stated = map[string]string{"action": c.action}
	return text + o.policy(registry.Preemption, c.preemption, o.keys("", reflect.TypeFor[sim.Action]()))
}

func (o options) policy(seam registry.Seam, name, more string) string {
	entry, _ := registry.Find(seam, name) // the name is from there
	return fmt.Sprintf("%s: {name: %s%s%s}\n", seam, name, more, o.keys(name, entry.Options))
}

// keys returns some of the keys of a struct, each after a comma.
func (o options) keys(policy string, t reflect.Type) (text string) {
	for _, field := range conf.Fields(t) {
		value := o.stated[field.Key]
		switch choices := worthTrying(policy, field); {
		case value != "" || len(choices) == 0:
		case o.oneIn > 0 && o.r.IntN(o.oneIn) == 0:
			value = simtest.OneOf(o.r, choices...)
		case field.Required:
			value = choices[0]
		}
		if value != "" {
			text += fmt.Sprintf(", %s: %s", field.Key, value)
		}
	}
	return text
}

// drawn returns a map with the stated keys of a struct, and with each of the others by a chance of one in so many.
func drawn[T any](r *rand.Rand, oneIn int, stated map[string]string) string {
	return "{" + strings.TrimPrefix(options{r, oneIn, stated}.keys("", reflect.TypeFor[T]()), ", ") + "}"
}

func worthTrying(policy string, field conf.Field) []string {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case values[policy+"."+field.Key] != nil:
		return values[policy+"."+field.Key]
	case values[field.Key] != nil:
		return values[field.Key]
	case field.OneOf != nil:
		return field.OneOf
	case t.Kind() == reflect.Bool:
		return []string{strconv.FormatBool(field.Default != "true")}
	case t == reflect.TypeFor[cluster.Time]():
		return inRange(field, 0, 1, 2.5, 6, 30)
	case reflect.Zero(t).CanFloat():
		return inRange(field, 0, 0.1, 0.5, 0.8, 1, 2)
	case reflect.Zero(t).CanInt():
		return inRange(field, 1, 2, 3, 5)
	}
	return nil
}

func inRange(field conf.Field, numbers ...float64) (texts []string) {
	if least, err := strconv.ParseFloat(field.Min, 64); err == nil {
		numbers = slices.DeleteFunc(numbers, func(n float64) bool { return n < least })
	}
	if most, err := strconv.ParseFloat(field.Max, 64); err == nil {
		numbers = slices.DeleteFunc(numbers, func(n float64) bool { return n > most })
	}
	for _, n := range numbers {
		texts = append(texts, fmt.Sprint(n))
	}
	return texts
}

func TestEveryOptionOfEveryPolicyIsDrawn(t *testing.T) {
	elsewhere := strings.Fields(`faulty.fault external.options
		slurm.priority slurm.accounting slurm.nodes slurm.partitions slurm.default_partition`)
	for _, seam := range []registry.Seam{registry.Scheduler, registry.Placer, registry.Planner, registry.Estimator,
		registry.Preemption, registry.AppPreemption} {
		for _, entry := range registry.List(seam) {
			for _, field := range conf.Fields(entry.Options) {
				name := entry.Name + "." + field.Key
				if len(worthTrying(entry.Name, field)) == 0 && !slices.Contains(elsewhere, name) {
					t.Errorf("the campaign never sets %s; add some values for it", name)
				}
			}
		}
	}
}
