package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"
)

// contents are the files of an archive, by their paths with slashes.
type contents map[string]file

type file struct {
	data []byte
	mode fs.FileMode
}

func (c contents) add(name, from string) error {
	data, err := os.ReadFile(from)
	if c[name] = (file{data, 0o644}); bytes.HasPrefix(data, []byte("#!")) { // a clone on Windows has no modes to copy
		c[name] = file{data, 0o755}
	}
	return err
}

// stamp is the time of every file, so that one commit always gives the same archives. Zip knows no earlier one.
var stamp = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

func packTar(folder string, files contents) ([]byte, error) {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	w := tar.NewWriter(packer)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f := files[name]
		if err := w.WriteHeader(&tar.Header{Name: folder + "/" + name, Size: int64(len(f.data)), Mode: int64(f.mode), ModTime: stamp}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), packer.Close())
	return archive.Bytes(), err
}

func packZip(folder string, files contents) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := w.CreateHeader(&zip.FileHeader{Name: folder + "/" + name, Method: zip.Deflate, Modified: stamp})
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(files[name].data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
