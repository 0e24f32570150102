package export

import (
	"io"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/video"
)

type cocoWriter struct {
	out       bufferedFile
	separator string
	entry     []byte
}

// NewCOCO returns a Writer of COCO keypoint results: a JSON list with an entry for each person who has keypoints.
func NewCOCO(out io.WriteCloser) output.Writer {
	w := &cocoWriter{out: newBufferedFile(out), separator: "\n"}
	_ = w.out.WriteByte('[')
	return w
}

func (w *cocoWriter) Write(_ video.Frame, r *stance.Result) error {
	for i := range r.People {
		p := &r.People[i]
		if len(p.Keypoints) == 0 {
			continue
		}
		b := w.entry[:0]
		b = append(b, w.separator...)
		b = appendNumbers(append(b, `{"image_id":`...), float64(r.Frame))
		b = appendNumbers(append(b, `"category_id":1,"track_id":`...), float64(p.ID))
		b = appendNumbers(append(b, `"score":`...), p.Score)
		b = appendNumbers(append(b, `"bbox":[`...), float64(p.Box[0]), float64(p.Box[1]), float64(p.Box[2]), float64(p.Box[3]))
		b = closeList(b, `],"keypoints":[`)
		for _, k := range p.Keypoints {
			b = appendNumbers(b, k.X, k.Y, k.Score)
		}
		w.entry, w.separator = closeList(b, "]}"), ",\n"
		if _, err := w.out.Write(w.entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *cocoWriter) Close() error {
	_, _ = w.out.WriteString("\n]\n")
	return w.out.Close()
}
