package export

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/flat"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/internal/lazy"
)

// Buffered passes a buffer to write, and flushes it into w.
func Buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// ToFile fills a file under a temporary name, and renames it when it is whole. A name that ends in .gz or .zst packs
// it. Only force replaces a file, and only one that is empty or that this package wrote.
func ToFile(ctx context.Context, path string, force bool, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fault.New("%s is not a plain file; name a new one, or omit --out to write to standard output",
			path)
	}
	return folder.WriteFile(path, func(w io.Writer) error {
		switch info, err := os.Stat(path); {
		case err == nil && !force:
			return fault.New("%s exists; choose another name, or replace it with --force", path)
		case err == nil && info.Size() > 0 && !isOurs(ctx, path):
			return fault.New("%s is not a trace that simulate wrote, so it is never replaced; "+
				"remove it, or choose another name", path)
		case filepath.Ext(path) == ".bz2":
			return fault.New("%s would not be packed by bzip2; end the name in .gz or .zst", path)
		}
		return packed(w, filepath.Ext(path), write)
	})
}

// ourStart matches the start of what [Native], [SWF] and [Table] write as text.
var ourStart = lazy.Regexp(
	`^(\{"version":\d+,"cluster":\{|; Version: 2\.2\n; MaxJobs: \d+\n; MaxRecords: \d+\n; MaxProcs: \d+\n([^;]|$)|` +
		`id,submit_s,duration_s,estimate_s,deadline_s,user,queue,priority,nodes,tasks,wait_s,state,)`)

func isOurs(ctx context.Context, path string) bool {
	file, err := input.Open(ctx, path, input.Options{})
	if err != nil {
		return false
	}
	defer file.Close()
	return ourStart().MatchString(file.Head) || flat.IsOurParquet(path)
}

func packed(w io.Writer, extension string, write func(io.Writer) error) (err error) {
	var packer io.WriteCloser
	switch extension {
	case ".gz":
		packer = gzip.NewWriter(w)
	case ".zst":
		packer, err = zstd.NewWriter(w)
		if err != nil {
			return err
		}
	default:
		return Buffered(w, write)
	}
	return errors.Join(Buffered(packer, write), packer.Close())
}
