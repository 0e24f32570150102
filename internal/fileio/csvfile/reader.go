// Package csvfile reads CSV in the dialects that spreadsheets save and people type, and writes CSV
// that a spreadsheet opens without evaluating any cell.
package csvfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// defaultMaxBytes is the size limit of Text.
const defaultMaxBytes = 256 << 20

// ErrNoHeader is returned when no row satisfies the header predicate.
var ErrNoHeader = errors.New("no header row found")

// Reader reads the rows that follow a header.
type Reader struct {
	// Header has the names of the columns, in lower case.
	Header []string
	reader *csv.Reader
	// thousands is the digit group separator.
	thousands string
}

// Text decodes UTF-8 or UTF-16 and normalizes the line endings.
func Text(r io.Reader) (string, error) { return ReadText(r, defaultMaxBytes) }

// ReadText is Text with a limit of maxBytes on the decoded size.
func ReadText(r io.Reader, maxBytes int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, textunicode.BOMOverride(transform.Nop)), int64(maxBytes)+1))
	if len(data) > maxBytes {
		return "", fmt.Errorf("the file exceeds the size limit of %d MB", maxBytes>>20)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), err
}

// Open finds the header in comma-, semicolon- or tab-separated text. Rows above the header are skipped.
func Open(text string, isHeader func(names []string) bool) (*Reader, error) {
	for _, comma := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = comma, -1, comma != '\t'
		for cells, err := reader.Read(); !errors.Is(err, io.EOF); cells, err = reader.Read() {
			for i := range cells {
				cells[i] = strings.ToLower(trimInvisible(cells[i]))
			}
			if isHeader(cells) {
				return &Reader{cells, reader, inferGroupSeparator(text, comma)}, nil
			}
		}
	}
	return nil, ErrNoHeader
}

// inferGroupSeparator derives the digit group separator from the delimiter, unless a value such as 0.5
// shows that the point is the decimal separator.
func inferGroupSeparator(text string, comma rune) string {
	if comma == ';' && !strings.Contains(text, ";0.") && !strings.Contains(text, "\n0.") {
		return "."
	}
	return ","
}

// trimInvisible removes white space and format characters from both ends of cell.
func trimInvisible(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// Row is a row that is not empty. Its methods return zero for a bad value, which Each then reports.
type Row struct {
	// Line counts from 1.
	Line  int
	table *Reader
	cells []string
	err   error
}

// Each reads the rows. Its errors name the line.
func (t *Reader) Each(use func(*Row) error) error {
	for {
		cells, err := t.reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: %w", parseErr.StartLine, parseErr.Err)
		}
		if trimInvisible(strings.Join(cells, "")) == "" {
			continue
		}
		row := Row{table: t, cells: cells}
		row.Line, _ = t.reader.FieldPos(0)
		if len(cells) > len(t.Header) && trimInvisible(strings.Join(cells[len(t.Header):], "")) != "" {
			row.setError(fmt.Errorf("the row has more cells than the header: quote any value that contains %q", t.reader.Comma))
		}
		if row.setError(use(&row)); row.err != nil {
			return fmt.Errorf("line %d: %w", row.Line, row.err)
		}
	}
}

func (r *Row) setError(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Cell returns the trimmed value of column, or "" if the column is absent.
func (r *Row) Cell(column string) string {
	i := slices.Index(r.table.Header, column)
	if i >= 0 && slices.Contains(r.table.Header[i+1:], column) {
		r.setError(fmt.Errorf("the header has the column %s twice", column))
	}
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return trimInvisible(r.cells[i])
}

// Number reads -2, 1.5 or 1,5.
func (r *Row) Number(column string) float64 {
	text := r.Cell(column)
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		r.setError(fmt.Errorf("%s is %q: expected a number", column, text))
		return 0
	}
	r.rejectAmbiguous(column, text)
	return value
}

// Seconds reads 90, 1.5, 1,5, 1:30 or 0:01:30. An empty cell is 0.
func (r *Row) Seconds(column string) (total float64) {
	text := r.Cell(column)
	parts := timePattern().FindStringSubmatch(text)
	if parts == nil {
		if text != "" {
			r.setError(fmt.Errorf("%s is %q: expected seconds, such as 12.5, or a time such as 1:30", column, text))
		}
		return 0
	}
	r.rejectAmbiguous(column, text)
	for _, part := range []string{parts[1], parts[2], parts[3] + "." + parts[4] + parts[5]} {
		value, _ := strconv.ParseFloat(part, 64) // an absent part is 0
		total = float64(60*total) + value
	}
	return total
}

// rejectAmbiguous rejects 1,234 in a comma-separated file, and 1.234 in a semicolon-separated one.
func (r *Row) rejectAmbiguous(column, text string) {
	whole, fraction, found := strings.Cut(text, r.table.thousands)
	if found && len(fraction) == 3 && len(whole) > 0 && len(whole) <= 3 && whole[0] != '0' && !strings.Contains(whole, ":") {
		r.setError(fmt.Errorf("%s is %q, which may be %s%s or %s.%s0: write one of those", column, text, whole, fraction, whole, fraction))
	}
}

var timePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,9})(?:[.,](\d*))?([eE][-+]?\d\d?)?$`)
})
