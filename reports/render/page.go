package render

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/charts"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	pageStyle string
	//go:embed sort.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(pageText))
})

// A page is the content of report.html. The template escapes all of it but the charts, which escape their own text.
type page struct {
	Title, Answer   string
	Facts           []reports.Fact
	Notes, Warnings []string // what a reader must know before trusting the figures
	Headlines       []headline
	Lead            []*grid // tables above the charts
	ChartNotes      []string
	Charts          []*chart
	Tables          []*grid
	Inputs          []*grid
	InputNotes      []string
	Listings        []listing // that reproduce the result
	Version         string
}

type headline struct{ Label, Value string }

type chart struct {
	*figure.Figure
	svg []byte
}

// A listing is text to copy.
type listing struct {
	Title, Text string
	Folded      bool
}

// A grid is a sortable table.
type grid struct {
	ID, Title, Note string
	Columns         []string
	Rows            [][]cell
}

// A cell sorts by its number if its column has any, and else by its text.
type cell struct {
	Text, Detail, Link string
	Numeric            bool
	Number             string // empty for a figure of nothing
}

func text(s string) cell { return cell{Text: human.Printable(s)} }

func number(kind result.Kind, value float64) cell {
	c := cell{Text: kind.Format(value), Numeric: true}
	if !math.IsNaN(value) {
		c.Number = strconv.FormatFloat(value, 'g', -1, 64)
	}
	return c
}

func count[N int | int64](n N) cell { return number(result.Number, float64(n)) }

func (g *grid) add(cells ...cell) { g.Rows = append(g.Rows, cells) }

func (p *page) addCharts(set *charts.Set, selection charts.Selection) {
	for _, f := range set.Figures {
		p.Charts = append(p.Charts, &chart{Figure: f})
	}
	var limits []string
	if selection.From > 0 {
		limits = append(limits, "the time from "+selection.From.String())
	}
	if selection.To > 0 {
		limits = append(limits, "the time before "+selection.To.String())
	}
	if len(selection.Queues) > 0 {
		limits = append(limits, "the queues "+strings.Join(selection.Queues, ", "))
	}
	p.ChartNotes = set.Notes
	if limits != nil {
		p.ChartNotes = append(p.ChartNotes, "The charts and any groups are limited to "+strings.Join(limits, " and ")+
			". The other tables cover everything.")
	}
	if selection.From > 0 || selection.To > 0 {
		p.ChartNotes = append(p.ChartNotes,
			"Pending requests and guarantees are no finer in a window than the buckets of usage.arrow.")
	}
}

// addScenario lists a folder's scenario.yaml. One with thousands of jobs in it is cut short.
func (p *page) addScenario(title, dir string) error {
	const longest = 256 << 10
	data, err := os.ReadFile(filepath.Join(dir, folder.ScenarioFile))
	if len(data) > longest {
		data = append(data[:bytes.LastIndexByte(data[:longest], '\n')+1],
			"... cut here: the rest is in scenario.yaml\n"...)
	}
	p.Listings = append(p.Listings, listing{title, string(data), true})
	return err
}

// SVG returns the chart as an element of the page.
func (c *chart) SVG() template.HTML { return template.HTML(c.svg[bytes.Index(c.svg, []byte("<svg")):]) }

func (*page) Style() template.CSS { return template.CSS(pageStyle) }

// Script has the line ends that a browser gives it before it checks the hash, however the file was checked out.
func (*page) Script() template.JS { return template.JS(strings.ReplaceAll(pageScript, "\r\n", "\n")) }

// Policy forbids the browser to fetch anything, and to run any script but ours.
func (p *page) Policy() string {
	sum := sha256.Sum256([]byte(p.Script()))
	return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" +
		base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (p *page) html() ([]byte, error) {
	var page bytes.Buffer
	err := pageTemplate().Execute(&page, p)
	return page.Bytes(), err
}
