package scenario

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/input"
)

// InputFiles returns the files that a resolved scenario came from, with those that an external scheduler's command names.
func (s *Scenario) InputFiles() []string {
	words, _ := shellquote.Split(s.Inputs.External) // the scheduler refuses a command that cannot be split
	paths := slices.Concat([]string{s.Inputs.File}, s.HadoopFiles, words)
	for _, report := range s.Reports() {
		for _, file := range report.Inputs {
			paths = append(paths, file.Path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

// Portable returns the text of a scenario file that means the same in any folder: the file itself, unless it names others
// by relative paths.
func Portable(path string) ([]byte, error) {
	tree, err := readFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	if anchor(tree, "", dir) {
		return tree.YAML(), nil
	}
	return os.ReadFile(path)
}

// fileKey matches the keys that name files, also in a variant.
var fileKey = regexp.MustCompile(`^(\.variants\..+)?\.(workload\.trace|cluster\.file)(\.\d+)?$`)

// anchor makes the relative paths at and below a key count from dir, and reports whether there were any.
func anchor(node *conf.Node, key, dir string) (changed bool) {
	if node.Kind == conf.Scalar && fileKey.MatchString(key) && node.Text != input.Stdin && !filepath.IsAbs(node.Text) {
		node.Text, changed = filepath.Join(dir, node.Text), true
	}
	for i, item := range node.Items {
		below := key
		if node.Kind == conf.Map {
			below += "." + node.Keys[i]
		}
		changed = anchor(item, below, dir) || changed
	}
	return changed
}
