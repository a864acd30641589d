package planstep_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// TestImportsRunOneWay lists, for each public package, the public ones that it may depend on.
func TestImportsRunOneWay(t *testing.T) {
	allowed := map[string][]string{
		"cluster":  {},
		"workload": {"cluster"},
		"traces":   {"cluster", "workload"},
		"sim":      {"cluster", "workload"},
		"policies": {"cluster", "workload", "sim"},
		"reports":  {"cluster"},
	}
	for name, below := range allowed {
		out, err := exec.Command("go", "list", "-deps", "./"+name).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, dependency := range strings.Fields(string(out)) {
			dependency, ours := strings.CutPrefix(dependency, module+"/")
			if _, public := allowed[dependency]; ours && public && dependency != name && !slices.Contains(below, dependency) {
				t.Errorf("%s depends on %s", name, dependency)
			}
		}
	}
}
