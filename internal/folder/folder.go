// Package folder puts results in place whole or not at all.
package folder

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/fault"
)

// A Draft is a folder that is being built beside the place where it will stand.
type Draft struct {
	Dir string // where to write

	name, target string // as the user gave it, and resolved
	force        bool
}

// Begin starts a draft of the target. An empty folder there is replaced; so is a result, with force; anything else is refused.
func Begin(target string, force bool) (*Draft, error) {
	d, err := plan(target, force)
	if err != nil {
		return nil, err
	}
	return d, os.MkdirAll(d.Dir, 0o777)
}

// Check returns the refusal that Begin would, and makes nothing.
func Check(target string, force bool) error {
	_, err := plan(target, force)
	return err
}

func plan(target string, force bool) (*Draft, error) {
	resolved, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	if linked, err := filepath.EvalSymlinks(resolved); err == nil {
		resolved = linked
	}
	d := &Draft{Dir: draftName(resolved), name: target, target: resolved, force: force}
	return d, d.checkTarget()
}

const draftMark = ".partial-"

func draftName(target string) string {
	return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+draftMark+rand.Text()[:10])
}

// IsDraft reports whether a name is that of a draft.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.Contains(name, draftMark)
}

func (d *Draft) checkTarget() error {
	place := fault.Place{File: d.name}
	if _, err := os.Stat(d.target); errors.Is(err, fs.ErrNotExist) { // on Windows, ReadDir says the same of a file
		return nil
	}
	switch entries, err := os.ReadDir(d.target); {
	case err != nil:
		return fault.At(place, "this cannot be the result folder (%v); choose another --out", errors.Unwrap(err))
	case len(entries) > 0 && !IsResult(d.target):
		return fault.At(place, "the folder holds other files than a result, and is never replaced; choose another --out")
	case len(entries) > 0 && !d.force:
		return fault.At(place, "a result is there already; replace it with --force, or choose another --out")
	case isCurrent(d.target):
		return fault.At(place, "the result would replace the current folder; give --out a folder of its own")
	}
	return nil
}

func isCurrent(dir string) bool {
	here, _ := os.Stat(".")
	there, _ := os.Stat(dir)
	return os.SameFile(here, there)
}

// Commit gives the draft its name. If that fails, what stood there still does.
func (d *Draft) Commit() error {
	if err := d.checkTarget(); err != nil {
		return err
	}
	old := draftName(d.target)
	if err := os.Rename(d.target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(d.Dir, d.target); err != nil {
		_ = os.Rename(old, d.target) // there may have been none
		return err
	}
	return os.RemoveAll(old)
}

// Discard removes the draft. After Commit it does nothing.
func (d *Draft) Discard() { _ = os.RemoveAll(d.Dir) }

// Unused returns the first of stem-1, stem-2, ... that does not exist.
func Unused(stem string) string {
	for i := 1; ; i++ {
		name := stem + "-" + strconv.Itoa(i)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

// WriteFile has write make a file under a temporary name, and then puts it in place.
func WriteFile(path string, write func(temporary string) error) error {
	temporary := draftName(path)
	defer os.Remove(temporary)
	if err := write(temporary); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// Save puts a file into a folder, whole or not at all.
func Save(dir, name string, data []byte) error {
	return WriteFile(filepath.Join(dir, name), func(path string) error { return os.WriteFile(path, data, 0o666) })
}
