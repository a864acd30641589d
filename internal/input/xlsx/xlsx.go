// Package xlsx yields the rows of an Excel workbook as text.
package xlsx

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
)

// Is reports whether head starts a zip archive with the parts of a workbook.
func Is(head string) bool {
	return strings.HasPrefix(head, "PK\x03\x04") &&
		(strings.Contains(head, "xl/") || strings.Contains(head, "[Content_Types].xml"))
}

// A Book is an open workbook. It lasts until its file is closed.
type Book struct {
	at      fault.Place
	book    *excelize.File
	dayZero time.Time
}

// Open takes in the whole of a workbook.
func Open(f *input.File) (*Book, error) {
	copied, size, err := f.Copy()
	if err != nil {
		return nil, err
	}
	b := &Book{at: f.At(0)}
	f.OnClose(b.close)
	return b, b.guard(func() error { return b.open(copied, size) })
}

func (b *Book) open(file io.ReaderAt, size int64) (err error) {
	if err := checkArchive(file, size); err != nil {
		return err
	}
	options := excelize.Options{UnzipSizeLimit: maxBytes, UnzipXMLSizeLimit: largestInMemory}
	b.book, err = excelize.OpenReader(io.NewSectionReader(file, 0, size), options)
	if err != nil {
		return err
	}
	if len(b.Sheets()) == 0 {
		return errors.New("it has no sheet")
	}
	b.dayZero = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if properties := b.book.WorkBook.WorkbookPr; properties != nil && properties.Date1904 {
		b.dayZero = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return b.showInFull()
}

func (b *Book) close() {
	if b.book != nil {
		_ = b.book.Close() // it was only read
	}
}

// guard words what fails in the library, which may panic on a damaged file.
func (b *Book) guard(do func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
		if err != nil {
			err = fault.At(b.at, "this workbook cannot be read (%v); save it again, or save the sheet as CSV", err)
		}
	}()
	return do()
}

// Sheets returns the names of the sheets, of which there is at least one.
func (b *Book) Sheets() []string { return b.book.GetSheetList() }

// Rows returns the rows of a sheet. A formula gives the value that was saved with it.
func (b *Book) Rows(sheet string) input.Source {
	return func(yield func(input.Row) bool) error {
		return b.guard(func() error {
			rows, err := b.book.Rows(sheet)
			if err != nil {
				return err
			}
			defer rows.Close()
			for line := 1; rows.Next(); line++ {
				cells, err := rows.Columns()
				for i, cell := range cells {
					cells[i] = b.cellText(cell)
				}
				if err != nil || !yield(input.Row{Line: line, Cells: cells}) {
					return err
				}
			}
			return rows.Error()
		})
	}
}
