package workload

import "github.com/planstep/planstep/internal/fault"

// A Program is an ML program: a driver, and blocks that run one after another.
type Program struct{}

func (p *Program) check() error { return fault.New("the program has no block; add one") }
