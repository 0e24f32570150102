package csvfile

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestWriterEscapesFormulasAndKeepsNumbers(t *testing.T) {
	for cell, expected := range map[string]string{
		"=1+1":                      "'=1+1",
		"  @SUM(A1)":                "'  @SUM(A1)",
		"-1+1":                      "'-1+1",
		"-inf":                      "'-inf",
		"a;=b":                      "a;'=b",
		"a\n+b":                     "\"a\n'+b\"",
		"-12.5":                     "-12.5",
		"2030-01-31T00:00:00+01:00": "2030-01-31T00:00:00+01:00",
		"é,\xff":                    "\"é,\uFFFD\"",
	} {
		var out strings.Builder
		w := NewWriter(&out)
		if err := errors.Join(w.Write([]string{cell, ""}), w.Flush()); err != nil || out.String() != "\uFEFF"+expected+",\n" {
			t.Errorf("%q: got %q, %v; expected %q after a BOM", cell, &out, err, expected)
		}
	}
}

func TestWriterReportsWriteErrors(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, w := range []*Writer{NewWriter(closed), NewPipeWriter(closed)} {
		_ = w.Write([]string{"a"})
		if err := w.Flush(); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v, expected %v", err, io.ErrClosedPipe)
		}
	}
}
