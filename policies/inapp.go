package policies

import (
	"github.com/planstep/planstep/internal/registry"
	"github.com/planstep/planstep/policies/internal/inapp"
)

func init() {
	registry.Add(registry.AppPreemption, "tez", "a job without headroom kills its own least important tasks for more important ones that wait, as in Apache Tez", inapp.New)
}
