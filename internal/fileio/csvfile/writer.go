package csvfile

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"sync"
)

// Writer writes comma-separated UTF-8. Rows are buffered until Flush.
type Writer struct {
	csv *csv.Writer
	row []string
	err error
}

// NewWriter returns a Writer for a file or download. It starts with a byte order mark,
// without which Excel does not decode UTF-8.
func NewWriter(w io.Writer) *Writer {
	_, err := io.WriteString(w, "\uFEFF")
	return &Writer{csv: csv.NewWriter(w), err: err}
}

// NewPipeWriter returns a Writer without a byte order mark, for output that another program parses.
func NewPipeWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Write appends one row, with an apostrophe before anything that a spreadsheet could evaluate as a formula.
// After an error, Write and Flush keep returning it.
func (w *Writer) Write(cells []string) error {
	if w.err != nil {
		return w.err
	}
	w.row = w.row[:0]
	for _, cell := range cells {
		w.row = append(w.row, escapeFormula(strings.ToValidUTF8(cell, "\uFFFD")))
	}
	w.err = w.csv.Write(w.row)
	return w.err
}

// Flush writes the buffered rows, and returns the first error of the Writer.
func (w *Writer) Flush() error {
	if w.err == nil {
		w.csv.Flush()
		w.err = w.csv.Error()
	}
	return w.err
}

// formulaPattern also matches after a semicolon, tab or newline, where a spreadsheet
// with another delimiter starts a new cell.
var formulaPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@])`)
})

func escapeFormula(cell string) string {
	digits := strings.TrimPrefix(cell, "-")
	isNumber := digits != "" && strings.Trim(digits, "0123456789.") == ""
	if isNumber || !strings.ContainsAny(cell, "=+-@") {
		return cell
	}
	return formulaPattern().ReplaceAllString(cell, "$1'$2")
}
