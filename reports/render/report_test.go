package render_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/planstep/planstep/cmd/simulate/cli"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result/resulttest"
	"github.com/planstep/planstep/reports/render"
	"github.com/planstep/planstep/scenario"
)

const markup = `<script>alert(1)</script>`

// awkward has markup for names. Its queues wait 0 s, 9 s and 20 min, which sort otherwise as text, and one has no wait
// at all.
const awkward = `
cluster: {nodes: [{count: 2, memory: 1Gi, vcores: 1}]}
workload:
  jobs:
    - {id: first, queue: prompt, stages: [{count: 2, memory: 1Gi, duration: 9s}]}
    - {id: "</pre><img src=x onerror=alert(2)>", queue: "` + markup + `", user: "<b>", stages: [{count: 2, memory: 1Gi, duration: 1191s}]}
    - {id: third, queue: late, stages: [{memory: 1Gi, duration: 1s}]}
    - {id: huge, queue: refused, stages: [{name: "<i>", memory: 9Gi, duration: 1s}]}
`

func simulate(t *testing.T, args ...string) {
	t.Helper()
	var output bytes.Buffer
	if status := cli.Run(t.Context(), args, nil, &output, &output); status != 0 {
		t.Fatalf("%v: status %d\n%s", args, status, &output)
	}
}

func TestPagesInABrowser(t *testing.T) {
	b, dir := startBrowser(t), t.TempDir()
	foreign := func(own string) []string {
		return slices.DeleteFunc(slices.Clone(b.requests), func(url string) bool {
			return url == own || strings.HasPrefix(url, "data:")
		})
	}
	// The checks below must be able to fail.
	faulty := filepath.Join(dir, "faulty.html")
	check(t, os.WriteFile(faulty, []byte(`<script src="missing.js"></script><script>nothing()</script>`), 0o600))
	if own := b.open(faulty); len(foreign(own)) == 0 || len(b.complaints) == 0 {
		t.Fatalf("a faulty page went unnoticed: %v, %v", b.requests, b.complaints)
	}

	file := filepath.Join(dir, "scenario.yaml")
	check(t, os.WriteFile(file, []byte(awkward+`variants: {"<svg onload=alert(3)>": {}, other: {placer: spread}}`), 0o600))
	for _, command := range []string{"compare", "run"} {
		simulate(t, command, file, "--out", filepath.Join(dir, command))
		own := b.open(filepath.Join(dir, command, folder.PageFile))
		for _, place := range []string{"#queues td", "#worst td", "#chart-utilization svg text"} {
			if !slices.Contains(b.ask(`[...document.querySelectorAll("`+place+`")].map(e => e.textContent)`), markup) {
				t.Errorf("%s: the queue's name is not the text of any %s", command, place)
			}
		}
		if got := b.ask(`[...document.querySelectorAll("script, img, b, i, [onload]")].map(e => e.tagName)`); len(got) != 1 {
			t.Errorf("%s: beside our script, names became elements: %v", command, got)
		}
		b.ask(`[...document.querySelectorAll("th button")].map(e => (e.click(), ""))`)
		if len(b.complaints) > 0 || len(foreign(own)) > 0 {
			t.Errorf("%s: the console has %v, and the page asked for %v", command, b.complaints, foreign(own))
		}
	}
	for _, step := range []struct{ column, want string }{
		{"Mean wait", "late " + markup + " prompt refused"}, {"Mean wait", "prompt " + markup + " late refused"},
		{"Queue", markup + " late prompt refused"}, {"Queue", "refused prompt late " + markup},
	} {
		got := b.ask(`[...document.querySelectorAll("#queues th button")].find(e => e.textContent == "` + step.column + `").click();
			[...document.querySelectorAll("#queues td:first-child")].map(e => e.textContent)`)
		if strings.Join(got, " ") != step.want {
			t.Errorf("sorted by %s, the queues are %q, not %s", step.column, got, step.want)
		}
	}
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = os.ReadFile(path)
		}
		files[strings.TrimPrefix(path, dir)] = string(data)
		return err
	}))
	return files
}

var svgOnly = []figure.Format{figure.SVG}

// Two queues wait 10 s each at their maxima, and a third 15 s for the full cluster.
func TestTheLargestCauseIsSummedOverQueues(t *testing.T) {
	dir := resulttest.Run(t, `
cluster: {nodes: [{memory: 4Gi, vcores: 4}]}
queues: [{name: a, capacity: 25, max_capacity: 25}, {name: b, capacity: 25, max_capacity: 25}, {name: c, capacity: 50}]
scheduler: fair
workload:
  jobs:
    - {queue: a, stages: [{count: 2, memory: 1Gi, vcores: 1, duration: 10s}]}
    - {queue: b, stages: [{count: 2, memory: 1Gi, vcores: 1, duration: 10s}]}
    - {queue: c, submit: 1m, stages: [{count: 2, memory: 4Gi, vcores: 4, duration: 15s}]}`).Dir
	check(t, (&render.Options{Formats: svgOnly}).Write(t.Context(), dir))
	page, err := os.ReadFile(filepath.Join(dir, folder.PageFile))
	check(t, err)
	if _, answer, _ := strings.Cut(string(page), "The largest cause"); !strings.Contains(answer, "57.1% of it, is queue_maximum.") {
		t.Errorf("the page says: %.100s", answer)
	}
}

func TestSameResultSameFiles(t *testing.T) {
	var drawn [2]map[string]string
	for i := range drawn {
		out := t.TempDir()
		check(t, (&render.Options{Formats: svgOnly, Out: out}).Write(t.Context(),
			resulttest.Run(t, resulttest.Busy, append(resulttest.Reserving, "seed=2")...).Dir))
		drawn[i] = contents(t, out)
		delete(drawn[i], string(filepath.Separator)+folder.PageFile)     // it names the scenario's temporary file
		delete(drawn[i], string(filepath.Separator)+folder.ManifestFile) // it is no chart
	}
	if !cmp.Equal(drawn[0], drawn[1]) || len(drawn[0]) != 2+9 {
		t.Errorf("the %d files differ", len(drawn[0]))
	}
}

// A countdown is cancelled once it has been asked a number of times.
type countdown struct {
	context.Context
	left chan struct{}
}

func (c countdown) Err() error {
	select {
	case <-c.left:
		return nil
	default:
		return context.Canceled
	}
}

func TestAFailureLeavesTheFolderAsItWas(t *testing.T) {
	dir := resulttest.Run(t, awkward).Dir
	before, ctx := contents(t, dir), countdown{context.Background(), make(chan struct{}, 100)}
	for asks := 0; ; asks++ { // an interrupt at every point where one is noticed, the last when all files are written
		for range asks {
			ctx.left <- struct{}{}
		}
		if (&render.Options{Formats: svgOnly}).Write(ctx, dir) == nil {
			break
		}
		if diff := cmp.Diff(before, contents(t, dir)); diff != "" {
			t.Fatalf("after an interrupt at check %d:\n%.500s", asks, diff)
		}
	}
	page := filepath.Join(dir, folder.PageFile)
	check(t, os.Remove(page))
	check(t, os.Mkdir(page, 0o700)) // the last file cannot be written
	before = contents(t, dir)
	if err := (&render.Options{Formats: svgOnly, Size: figure.Size{Width: 300}}).Write(t.Context(), dir); err == nil ||
		!cmp.Equal(before, contents(t, dir)) {
		t.Errorf("the folder changed, with the error %v", err)
	}
}

func facebookDay(tb testing.TB) *scenario.Scenario {
	trace := simtest.Corpus(tb, "swim/FB-2010_samples_24_times_1hr_withInputPaths_0.tsv.gz")
	return simtest.Load(tb, "cluster: {nodes: [{count: 3000, memory: 16Gi, vcores: 8}]}", "workload.trace="+trace)
}

func TestThePageOfTheFacebookDayIsSmall(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "result")
	_, err := facebookDay(t).Record(t.Context(), scenario.Recording{Dir: dir})
	check(t, err)
	check(t, render.Draw(t.Context(), dir))
	if page, err := os.ReadFile(filepath.Join(dir, folder.PageFile)); err != nil || len(page) > 5e6 ||
		!bytes.Contains(page, []byte("chart-nodes")) {
		t.Errorf("the page has %d bytes: %v", len(page), err)
	}
}

// BenchmarkFacebookDay times the simulation, whose trace is already read, and the drawing of its result.
func BenchmarkFacebookDay(b *testing.B) {
	s, dir := facebookDay(b), filepath.Join(b.TempDir(), "result")
	record := func(b *testing.B) {
		_, err := s.Record(b.Context(), scenario.Recording{Dir: dir})
		check(b, err)
	}
	record(b)
	b.Run("simulate", func(b *testing.B) {
		for b.Loop() {
			record(b)
		}
	})
	b.Run("draw", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop(); {
			check(b, render.Draw(b.Context(), dir))
		}
	})
}
