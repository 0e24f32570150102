package cliplist_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance/internal/app/cliplist"
)

func TestReadAcceptsSpreadsheetDialect(t *testing.T) {
	list, err := cliplist.Read(strings.NewReader("\ufeffMy poses;;;;;\r\n Depth ;Label;Start;End;Notes;Video\r\n" +
		"clips\\a.mkv;High  five;1,5;1:02;;\r\n;;;;;\r\n;high five ;;;\"again; slower\";\"\"\"b c.mp4\"\"\"\r\n" +
		"c;Ole\u0301\r\nd;OL\u00c9.\r\n"))
	expected := []cliplist.Row{
		{Line: 3, Label: "High five", Depth: "clips/a.mkv", Start: 1.5, End: 62},
		{Line: 5, Label: "High five", Video: "b c.mp4"},
		{Line: 6, Label: "Ol\u00e9", Depth: "c"},
		{Line: 7, Label: "Ol\u00e9", Depth: "d"},
	}
	if err != nil || !slices.Equal(list.Rows, expected) || !slices.Equal(list.Unused, []string{"notes"}) {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestReadErrorsNameTheLine(t *testing.T) {
	const top = "label,video,start,end\nwave,a.mp4\n\n"
	for text, expected := range map[string]string{
		"wave,a.mp4\n":           "header row",
		"label,video\n":          "and has 0",
		top + ",b.mp4":           "line 4: label is empty",
		top + "wave":             "line 4: video and depth are both empty",
		top + "wave,b.mp4,soon":  `line 4: start is "soon"`,
		top + "wave,b.mp4,3,2":   "line 4: end (2 s) must be after",
		top + "wave,b.mp4,,0":    "line 4: end (0 s)",
		top + "wave,b.mp4,1,5,3": "line 4: the row has more cells",
		top + "caf\xe9,b.mp4":    "line 4: the text is not UTF-8",
		top + "a\x1bb,b.mp4":     "line 4: the label",
	} {
		if _, err := cliplist.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
}

func TestReadRejectsOversizedListEarly(t *testing.T) {
	const header, rowPair = "label,video\n", "a,x\nb,y\n"
	for pairCount, expected := range map[int]string{3_000_000: "size limit of 16 MB", 1_000_000: "clips"} {
		input := strings.NewReader(header + strings.Repeat(rowPair, pairCount))
		list, err := cliplist.Read(input)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%d rows: got %v, expected %q", 2*pairCount, err, expected)
		}
		if bytesRead := input.Size() - int64(input.Len()); len(list.Rows) > 100_000 || bytesRead > 17<<20 {
			t.Errorf("%d rows: read %d bytes and parsed %d rows before the error", 2*pairCount, bytesRead, len(list.Rows))
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("label,video,depth,start,end\nwave,a.mp4,,1,2\nkick,,b\n")
	f.Add("label;depth;end\n\"a\nb\";c;0:01:30,5")
	f.Fuzz(func(t *testing.T, text string) {
		list, err := cliplist.Read(strings.NewReader(text))
		for _, row := range list.Rows {
			if err == nil && (row.Label == "" || row.Video+row.Depth == "" || row.Start < 0 || row.End != 0 && row.End <= row.Start) {
				t.Errorf("%+v is accepted", row)
			}
		}
	})
}
