package traces

import (
	"cmp"
	"math"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/internal/lazy"
	"github.com/planstep/planstep/workload"
)

var yarnApps = Format{
	Name: "yarn-apps", Doc: "the applications that a ResourceManager lists at /ws/v1/cluster/apps, as JSON or XML",
	Detect: func(f *input.File) bool {
		return hasKey("apps", "app", "vcoreSeconds", "reservation-definition", "reservations", "property")(f) ||
			appsAsXML().MatchString(f.Head)
	},
	Read: readYARNApps,
}

var appsAsXML = lazy.Regexp(`^\s*(<\?xml[^>]*>\s*)?<apps?[\s/>]`)

// The keys of an application that become attributes, and their names as those.
var (
	appAttributeKeys = []string{"name", "applicationType", "applicationTags", "preemptedVcoreSeconds"}
	appAttributes    = []string{"job_name", "application_type", "application_tags", "preempted_vcore_seconds"}
)

// An appsReader gathers the records of each application, since dumps that were taken at different times overlap.
type appsReader struct {
	*Reading
	records groups[appRecord]
	latest  *member[appRecord] // of one application
}

type appRecord struct {
	Job      workload.Job
	Repaired string
}

func readYARNApps(r *Reading) error {
	r.Notes = append(r.Notes, "an application dump lists no containers: each job is a master and an even block of "+
		"one-core containers, with its logged resource-seconds")
	a := &appsReader{Reading: r, records: groups[appRecord]{r: r}}
	defer a.records.close()
	if err := r.Each(a.readPart); err != nil {
		return err
	}
	return a.records.each(a.keepLatest, a.addLatest)
}

func (a *appsReader) readPart(f *input.File) error {
	switch { // the ResourceManager's other answers are easily taken for a trace
	case hasKey("reservation-definition", "reservations")(f):
		return fault.At(f.At(0), "this holds reservations, and no jobs; give it as workload.reservation_files")
	case hasKey("property")(f):
		return fault.At(f.At(0), "this holds a scheduler's settings, and no jobs; give it with --hadoop-conf")
	case strings.HasPrefix(strings.TrimSpace(f.Head), "<"):
		return a.eachElement(f, "app", a.readApp)
	}
	j := f.JSONWithRepeatedKeys() // Hadoop 3 repeats "entry" in its maps
	readApps := func() error {
		if j.Peek() == '{' { // the answer for one application
			return a.visitor(j, a.readApp)()
		}
		return a.objects(j, a.readApp)()
	}
	top := streams{"app": readApps, "apps": func() error {
		_, err := a.readObject(j, streams{"app": readApps})
		return err
	}}
	return j.Each(func() error {
		o, err := a.readObject(j, top)
		if err == nil && o.has("startedTime") { // one of a list that was taken out of its wrapping
			a.readApp(o)
		}
		return cmp.Or(err, a.Err())
	})
}

// readApp follows the fields of Hadoop's AppInfo.
func (a *appsReader) readApp(o object) {
	a.Rows++
	submit, launch, end := o.millis("startedTime"), o.millis("launchTime"), o.millis("finishedTime")
	if submit >= 1e9 && submit < 1e10 { // as milliseconds, early in 1970
		o.refuse("startedTime", "milliseconds since 1970, not seconds")
	}
	elapsed := o.millis("elapsedTime")
	if elapsed <= 0 {
		elapsed = end - submit
	}
	usage := a.readUsage(o)
	usage.run = (elapsed - max(0, launch-submit)).Seconds()
	if launch <= 0 { // before Hadoop 2.10, or never launched
		launch = -1
	}
	record := appRecord{Job: describeApp(o)}
	record.Job.Submit = submit
	record.Job.Logged = workload.NewLog(submit, launch, submit+elapsed, appState(o))
	switch {
	case submit <= 0:
		a.Skip(o.At, noSubmit)
		return
	case usage.vcores < 1 || usage.run <= 0:
		a.Skip(o.At, "no vcoreSeconds, or no run time")
		return
	case end <= 0:
		record.Repaired = "still running, so replayed as far as it had come"
		record.Job.Logged = workload.NewLog(submit, launch, -1, logRunning)
	case math.Abs((end - submit - elapsed).Seconds()) > 1:
		record.Repaired = "elapsedTime taken where finishedTime disagrees"
	}
	record.Job.Master, record.Job.Stages = usage.containers(a.Settings.SLS.Master)
	if end > 0 {
		elapsed = cluster.Never // no record is later than the final one
	}
	a.records.add(cmp.Or(record.Job.ID, a.records.uniqueName()), int64(elapsed), o.At, record)
}

func describeApp(o object) workload.Job {
	values := make([]string, len(appAttributeKeys))
	for i, key := range appAttributeKeys {
		values[i] = o.text(key)
	}
	return workload.Job{
		ID: o.text("id"), Queue: hadoopQueue(o.text("queue")), User: o.text("user"),
		Priority:   o.whole("priority", 0, math.MinInt32, math.MaxInt32),
		Attributes: workload.NewAttributes(appAttributes, values),
	}
}

// appState returns how an application ended: by its own word, or by YARN's if it gave none.
func appState(o object) string {
	state := o.text("finalStatus")
	if state == "" || strings.EqualFold(state, "UNDEFINED") {
		state = o.text("state")
	}
	return logState(state)
}

func (a *appsReader) readUsage(o object) appUsage {
	usage := appUsage{
		vcores: o.number("vcoreSeconds", 0, -1, 1e15), memory: max(0, o.number("memorySeconds", 0, -1, math.MaxInt64)),
		label:       appLabel(o.text("appNodeLabelExpression")),
		masterLabel: appLabel(cmp.Or(o.text("amNodeLabelExpression"), o.text("appNodeLabelExpression"))),
		unmanaged:   strings.EqualFold(o.text("unmanagedApplication"), "true"),
	}
	for _, entry := range mapEntries(o.child("resourceSecondsMap")) {
		seconds := entry.number("value", 0, -1, math.MaxInt64)
		switch typ, known := a.resourceType(entry.text("key")); {
		case seconds <= 0 || typ == "memory" || typ == "vcores":
		case known:
			usage.others = usage.others.With(cluster.Amount{Type: typ, Value: seconds})
		default:
			a.Repair(o.At, undeclaredType)
		}
	}
	return usage
}

// mapEntries returns a Java map as objects with a key and a value. Hadoop writes an "entry" for each, or one that is a
// list; other programs write a plain object.
func mapEntries(o object) (entries []object) {
	for i, item := range o.Items {
		switch item.Kind {
		case conf.Map:
			entries = append(entries, object{item, o.r})
		case conf.List:
			entries = append(entries, o.children(o.Keys[i])...)
		case conf.Scalar:
			entry := &conf.Node{Kind: conf.Map, At: item.At}
			entry.Put("key", conf.NewScalar(o.Keys[i], item.At))
			entry.Put("value", item)
			entries = append(entries, object{entry, o.r})
		}
	}
	return entries
}

// appLabel returns the label of an expression. Hadoop writes <Not set> or <DEFAULT_PARTITION> for none.
func appLabel(expression string) string {
	if strings.HasPrefix(expression, "<") {
		return ""
	}
	return expression
}

func (a *appsReader) keepLatest(record *member[appRecord]) {
	if a.latest != nil {
		a.Skip(a.records.place(a.latest), "application listed again")
	}
	a.latest = record
}

func (a *appsReader) addLatest() {
	at := a.records.place(a.latest)
	if reason := a.latest.Row.Repaired; reason != "" {
		a.Repair(at, reason)
	}
	a.AddRanked(&a.latest.Row.Job, at, a.latest.Rank)
	a.latest = nil
}
