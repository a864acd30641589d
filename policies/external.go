package policies

import (
	"github.com/planstep/planstep/policies/internal/external"
)

func init() {
	RegisterScheduler("external", "a program of your own, named with --external, that is spoken to in JSON Lines", external.New)
}
