package placer

import (
	"fmt"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/formula"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// FormulaOptions are those of the placer whose score is the user's.
type FormulaOptions struct {
	Score order.Setting[order.Node] `key:"score,required" doc:"a formula such as free_memory / node_memory; the node with the highest value wins"`
}

// The variables that follow from a node's free room and declaration, and those that follow from the node as it stands
// and the request's shape.
var (
	ofRoom = []string{"free_memory", "free_vcores", "free_gpu", "node_memory", "node_vcores", "node_gpu", "node",
		"speed", "rack", "label"}
	ofShape = append([]string{"memory", "vcores", "gpu", "empty_gpus", "max_free_gpu", "device_free", "containers",
		"gpu_containers", "like_containers"}, ofRoom...)
)

// Formula returns the placer that puts each container on the node with room that scores highest, the first on a tie.
// The less a formula reads, the more of its scores are kept.
func Formula(options FormulaOptions) (sim.Placer, error) {
	score, err := order.Nodes.Build(options.Score, "placer.score")
	switch {
	case err != nil:
		return nil, err
	case score == nil:
		return nil, fault.Key("score", "it is empty; give a formula such as free_memory / node_memory")
	case score.UsesOnly(ofRoom...):
		return &byRoomScore{score: score}, nil
	}
	s := scorer{order: score, triesDevices: score.Uses("device_free")}
	if score.Reads(order.Time) || score.MayKeepJobs() {
		return &scored{scorer: s}, nil
	}
	p := &cachedScore{scorer: s}
	p.score = p.try
	if !score.UsesOnly(ofShape...) {
		p.jobFacts = jobFactsOf(score, formula.AttributesIn(options.Score.String()))
	}
	return p, nil
}

// jobFactsOf returns a function whose text is equal for requests whose jobs a formula cannot tell apart.
func jobFactsOf(score *order.Order[order.Node], attributes []string) func(*sim.Request) string {
	facts := slices.DeleteFunc(slices.Clone(order.Nodes.Facts()), func(f order.Fact[order.Node]) bool {
		return !score.Uses(f.Name) || slices.Contains(ofShape, f.Name)
	})
	return func(r *sim.Request) string {
		var values []any
		for _, f := range facts {
			switch j, of := r.Job(), (order.Node{Node: r.Job().Engine().Nodes()[0], Request: r}); {
			case f.Name == "job_containers":
				if slices.ContainsFunc(j.Requests(), func(stage *sim.Request) bool { return stage.Running() > 0 }) {
					values = append(values, "job", j.Number())
				}
			case f.Name == "user_containers":
				values = append(values, j.User())
			case f.Number != nil:
				values = append(values, f.Number(of))
			case f.Text != nil:
				values = append(values, f.Text(of))
			}
		}
		for _, name := range attributes {
			values = append(values, r.Job().Attributes().Get(name))
		}
		return fmt.Sprintf("%#v", values)
	}
}

// cachedScore keeps the scores of each kind of request.
type cachedScore struct {
	scoreCache
	scorer
}

// Place ends the run if the formula fails for a node that has room, unless no other has.
func (p *cachedScore) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	n, count := p.scoreCache.Place(r, wanted)
	if n == nil || !math.IsNaN(p.try(r, n)) {
		return n, count
	}
	if _, several := p.firstWithRoom(r); several {
		p.addCandidates(r, n)
		p.order.Keys(p.candidates)
	}
	return n, count
}

// byRoomScore ranks nodes by a score that does not read the request. Nodes that it cannot tell apart are scored once,
// when the first of them comes to have that room.
type byRoomScore struct {
	ranking
	score *order.Order[order.Node]
}

// unscored is the key of a node for which the formula fails. It comes first, so that no search passes over it.
var unscored = math.Inf(-1)

func (p *byRoomScore) Start(e *sim.Engine) error {
	p.keyOf = func(n *sim.Node) float64 {
		score := p.score.Try(order.Node{Node: n})
		if math.IsNaN(score) {
			return unscored
		}
		return -min(score, math.MaxFloat64)
	}
	if err := p.ranking.Start(e); err != nil {
		return err
	}
	type kind struct {
		capacity    cluster.Resources
		speed       float64
		node        int
		rack, label string
	}
	kinds := map[kind]int32{}
	for i, n := range e.Nodes() {
		seen := kind{capacity: n.Capacity(), speed: n.Speed(), label: n.Group().Label}
		if p.score.Uses("node") {
			seen.node = i
		}
		if p.score.Uses("rack") {
			seen.rack = n.Rack().Name()
		}
		if _, known := kinds[seen]; !known {
			kinds[seen] = int32(len(kinds))
		}
		p.kinds[i] = kinds[seen]
	}
	return nil
}

// Place ends the run if the formula fails for a node that has room, unless no other has.
func (p *byRoomScore) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	if only, several := p.firstWithRoom(r); !several {
		return fill(r, only, wanted)
	}
	s := p.searchFor(r)
	n := s.through(p.tries)
	if s.best.key == unscored {
		p.score.Key(order.Node{Node: n})
	}
	return n, 1
}
