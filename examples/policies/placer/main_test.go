package main

import (
	"testing"

	"github.com/planstep/planstep/policies/policytest"
)

func TestPolicy(t *testing.T) { policytest.Check(t, "placer=same-rack") }
