package output

import (
	"errors"
	"io"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

// Format appends a frame's lines of text to b.
type Format func(b []byte, r *stance.Result) []byte

// lineWriter writes whole frames only, so a reader never sees a partial line.
type lineWriter struct {
	out            io.WriteCloser
	format         Format
	pending        []byte
	flushThreshold int // bytes
}

// NewLines returns a Writer of text. If unbuffered is set, each frame is written immediately.
func NewLines(out io.WriteCloser, format Format, unbuffered bool) Writer {
	l := &lineWriter{out: out, format: format}
	if !unbuffered {
		l.flushThreshold = 32 << 10
	}
	return l
}

func (l *lineWriter) Write(_ video.Frame, r *stance.Result) error {
	l.pending = l.format(l.pending, r)
	if len(l.pending) <= l.flushThreshold {
		return nil
	}
	return l.flush()
}

func (l *lineWriter) flush() error {
	if len(l.pending) == 0 {
		return nil
	}
	_, err := l.out.Write(l.pending)
	l.pending = l.pending[:0]
	return err
}

func (l *lineWriter) Close() error { return errors.Join(l.flush(), l.out.Close()) }

// MOT formats MOTChallenge text, in which frames and pixels count from 1.
func MOT(b []byte, r *stance.Result) []byte {
	for i := range r.People {
		p := &r.People[i]
		b = appendInts(b, r.Frame, p.ID, p.Box[0]+1, p.Box[1]+1, p.Box[2], p.Box[3])
		b = append(b, ",1,-1,-1,-1\n"...)
	}
	return b
}
