package stance

import (
	"errors"
	"io"
	"iter"

	"github.com/stance/stance/video"
)

// Results analyzes the rest of a video, and stops after an error. Each result is overwritten by the next.
func (a *Analyzer) Results(source *video.Source) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		var result Result
		for {
			frame, err := source.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err == nil {
				err = a.AnalyzeInto(&result, frame)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(&result, nil) {
				return
			}
		}
	}
}
