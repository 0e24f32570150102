// Package cliplist reads the list of labeled clips that poses are trained on.
package cliplist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/stance/stance/internal/fileio/csvfile"
	"github.com/stance/stance/internal/pipeline/classify/action"
)

// Row is one clip.
type Row struct {
	// Line counts from 1.
	Line  int
	Label string
	// Video and Depth are paths with forward slashes. One may be empty.
	Video, Depth string
	// Start and End are in seconds. An End of 0 is the end of the recording.
	Start, End float64
}

// List is the parsed rows, and the names of the unrecognized columns.
type List struct {
	Rows   []Row
	Unused []string
}

// maxListBytes bounds memory. It is far above the size of the longest list that training accepts.
const maxListBytes = 16 << 20

var columnNames = []string{"label", "video", "depth", "start", "end"}

// Read parses a clip list. Labels that differ only in case, width or a final period are normalized to the first spelling.
func Read(r io.Reader) (list List, err error) {
	text, err := csvfile.ReadText(r, maxListBytes)
	if err != nil {
		return list, err
	}
	table, err := csvfile.Open(text, func(names []string) bool {
		return slices.Contains(names, "label") && (slices.Contains(names, "video") || slices.Contains(names, "depth"))
	})
	if err != nil {
		return list, errors.New("expected CSV with a header row that names the columns label, and video or depth or both")
	}
	for _, name := range table.Header {
		if name != "" && !slices.Contains(columnNames, name) {
			list.Unused = append(list.Unused, name)
		}
	}
	spellings := map[string]string{}
	err = table.Each(func(cells *csvfile.Row) error {
		row, err := parseRow(cells)
		key := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(row.Label)), ".")
		row.Label = cmp.Or(spellings[key], row.Label)
		spellings[key], list.Rows = row.Label, append(list.Rows, row)
		// Stop at the first row past a limit. The minimum label count is checked after the last row.
		return cmp.Or(err, action.CheckCounts(max(len(spellings), 2), len(list.Rows)))
	})
	if err != nil {
		return list, err
	}
	return list, action.CheckCounts(len(spellings), len(list.Rows))
}

func parseRow(cells *csvfile.Row) (Row, error) {
	path := func(column string) string { return strings.ReplaceAll(strings.Trim(cells.Cell(column), `"`), `\`, "/") }
	row := Row{
		Line: cells.Line, Label: strings.Join(strings.Fields(norm.NFC.String(cells.Cell("label"))), " "),
		Video: path("video"), Depth: path("depth"), Start: cells.Seconds("start"), End: cells.Seconds("end"),
	}
	switch {
	case !utf8.ValidString(row.Label + row.Video + row.Depth):
		return row, errors.New(`the text is not UTF-8: save the list as "CSV UTF-8"`)
	case row.Label == "":
		return row, errors.New("label is empty")
	case strings.ContainsFunc(row.Label, unicode.IsControl):
		return row, fmt.Errorf("the label %q has a control character", row.Label)
	case row.Video == "" && row.Depth == "":
		return row, errors.New("video and depth are both empty")
	case cells.Cell("end") != "" && row.End <= row.Start:
		return row, fmt.Errorf("end (%g s) must be after start (%g s)", row.End, row.Start)
	}
	return row, nil
}
