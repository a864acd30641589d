package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/planstep/planstep/internal/input"
)

// Limits on a workbook.
const (
	maxFileBytes = 256 << 20
	maxBytes     = 4 << 30 // of all its parts, unpacked
	maxRatio     = 200     // of those to the file, beyond the first MiB; sheets pack about ten to one

	largestInMemory = 8 << 20 // larger sheets and shared strings are read from temporary files
	maxInMemory     = 128 << 20
	maxParts        = 10_000
	maxElements     = 1_000_000 // of XML, in one piece
)

// checkArchive refuses a workbook that unpacks to more than the limits allow, and one with damaged XML, at which the
// library would end a sheet in silence. The zip reader holds each part to its declared size.
func checkArchive(file io.ReaderAt, size int64) error {
	if size > maxFileBytes {
		return fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	if len(archive.File) > maxParts {
		return fmt.Errorf("it has more than %d parts", maxParts)
	}
	var total, inMemory uint64
	for _, part := range archive.File {
		unpacked := min(part.UncompressedSize64, maxBytes+1)
		total += unpacked
		if unpacked <= largestInMemory || !holdsCells(part.Name) {
			inMemory += unpacked
		}
	}
	switch {
	case total > maxBytes || total > 1<<20+maxRatio*uint64(size):
		return fmt.Errorf("it unpacks to more than %d GiB, or %d times its size", maxBytes>>30, maxRatio)
	case inMemory > maxInMemory:
		return fmt.Errorf("beside its large sheets, it unpacks to more than %d MiB", maxInMemory>>20)
	}
	for _, part := range archive.File {
		if err := checkXML(part); err != nil {
			return fmt.Errorf("in %.80q: %w", part.Name, err)
		}
	}
	return nil
}

func holdsCells(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml"
}

// checkXML reads a part that may hold cells, styles or the list of sheets, and bounds each piece that the library keeps
// whole: a row, a shared string, or else the part.
func checkXML(part *zip.File) error {
	name := strings.ToLower(part.Name)
	if !strings.HasSuffix(name, ".xml") && !strings.HasSuffix(name, ".rels") || strings.Contains(name, "/pivotcache/") {
		return nil
	}
	text, err := part.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	piece := &io.LimitedReader{R: text, N: input.MaxLine}
	decoder := xml.NewDecoder(piece)
	const deepest = 100
	for elements, depth := 0, 0; ; {
		token, err := decoder.Token()
		if piece.N == 0 || elements > maxElements || depth > deepest {
			return fmt.Errorf("a row, a text or the styles are longer than %d MiB, or nest too deep", input.MaxLine>>20)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			elements++
			depth++
		case xml.EndElement:
			depth--
			if depth == 2 && token.Name.Local == "row" ||
				depth == 1 && (token.Name.Local == "si" || token.Name.Local == "c") {
				elements, piece.N = 0, input.MaxLine
			}
		}
	}
}
