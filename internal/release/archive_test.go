package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"
)

func TestAnArchiveHoldsTheFilesAndNoLitter(t *testing.T) {
	dir, files := t.TempDir(), contents{}
	tree := fstest.MapFS{"docs/deep/a.md": {Data: []byte("text")}, "docs/.hidden": {}, "docs/__pycache__/a.pyc": {}, "other": {}}
	if err := errors.Join(os.CopyFS(dir, tree), files.add("", dir, "docs")); err != nil {
		t.Fatal(err)
	}
	packed, err := packZip("top", files)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := fs.ReadFile(archive, "top/docs/deep/a.md"); string(text) != "text" || len(archive.File) != 1 {
		t.Errorf("the archive has %d files, and a.md has %q (%v)", len(archive.File), text, err)
	}
}
