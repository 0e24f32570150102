package ffmpeg

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
)

// errorLog keeps the first and the last error of a log: the cause and its consequence.
type errorLog struct {
	inputNames *strings.Replacer
	redactor   *Redactor

	mu          sync.Mutex
	first, last string
}

func newErrorLog(c Command) errorLog {
	var pairs []string
	for i, arg := range c.Args {
		if i > 0 && c.Args[i-1] == "-i" {
			pairs = append(pairs, arg+": ", "") // callers name the input themselves
		}
	}
	return errorLog{inputNames: strings.NewReplacer(pairs...), redactor: NewRedactor(c.URL)}
}

func (f *errorLog) addLine(line []byte) {
	for _, level := range []string{"[error] ", "[fatal] "} {
		_, text, found := bytes.Cut(line, []byte(level))
		if !found {
			continue
		}
		message := strings.TrimRight(f.redactor.Redact(f.inputNames.Replace(string(text))), " .!\r")
		f.mu.Lock()
		if f.first == "" {
			f.first = message
		}
		f.last = message
		f.mu.Unlock()
	}
}

func (f *errorLog) err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.first == "" {
		return nil
	}
	return errors.New(strings.Join(slices.Compact([]string{f.first, f.last}), "; "))
}
