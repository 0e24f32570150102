package export

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/csvfile"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/skeleton"
	"github.com/stance/stance/video"
)

// CSVOptions configures NewCSV.
type CSVOptions struct {
	// Landmarks adds a column for each coordinate of each landmark.
	Landmarks bool
	// Pipe omits the byte order mark.
	Pipe bool
}

type csvWriter struct {
	file      io.Closer
	table     *csvfile.Writer
	landmarks bool
	row       []string
	numbers   []byte
}

// NewCSV returns a Writer of a table with a row for each person and frame.
func NewCSV(out io.WriteCloser, options CSVOptions) output.Writer {
	newTable := csvfile.NewWriter
	if options.Pipe {
		newTable = csvfile.NewPipeWriter
	}
	w := &csvWriter{file: out, table: newTable(out), landmarks: options.Landmarks}
	_ = w.table.Write(buildCSVHeader(options.Landmarks)) // the error is sticky
	return w
}

func buildCSVHeader(landmarks bool) []string {
	header := strings.Fields("frame time id left top width height score occluded posture surface fallen down pose zones")
	addPoint := func(name string, coordinates ...string) {
		for _, coordinate := range coordinates {
			header = append(header, name+"_"+coordinate)
		}
	}
	for _, part := range skeleton.ListParts(new(stance.Parts)) {
		addPoint(part.Name, "x", "y", "z")
	}
	for _, name := range skeleton.COCO.Names {
		addPoint(name, "x", "y", "score")
	}
	if landmarks {
		for _, component := range skeleton.ListComponents(new(stance.Landmarks)) {
			for i := range component.Names {
				addPoint(component.Name+"_"+strconv.Itoa(i), "x", "y", "z", "score")
			}
		}
	}
	return header
}

func (w *csvWriter) Write(_ video.Frame, r *stance.Result) error {
	for i := range r.People {
		p := &r.People[i]
		w.row = w.row[:0]
		w.addCells(appendNumbers(w.numbers[:0], float64(r.Frame), r.Time, float64(p.ID),
			float64(p.Box[0]), float64(p.Box[1]), float64(p.Box[2]), float64(p.Box[3]), p.Score))
		w.row = append(w.row, strconv.FormatBool(p.Occluded), string(p.Posture), string(p.Surface),
			strconv.FormatBool(p.Fallen), strconv.FormatBool(p.Down), p.Pose, strings.Join(p.Zones, ", "))
		w.addCells(w.appendPoints(w.numbers[:0], p))
		if err := w.table.Write(w.row); err != nil {
			return err
		}
	}
	return nil
}

// addCells splits comma-terminated values into cells, with one allocation for all of them.
func (w *csvWriter) addCells(numbers []byte) {
	w.numbers = numbers
	for cell := range strings.SplitSeq(string(numbers[:len(numbers)-1]), ",") {
		w.row = append(w.row, cell)
	}
}

func (w *csvWriter) appendPoints(b []byte, p *stance.Person) []byte {
	for _, part := range skeleton.ListParts(&p.Parts) {
		switch {
		case !part.Found():
			b = appendEmptyCells(b, 3)
		case part.Z == 0:
			b = appendEmptyCells(appendNumbers(b, float64(part.X), float64(part.Y)), 1)
		default:
			b = appendNumbers(b, float64(part.X), float64(part.Y), float64(part.Z))
		}
	}
	for _, k := range p.Keypoints {
		b = appendNumbers(b, k.X, k.Y, k.Score)
	}
	b = appendEmptyCells(b, 3*(len(skeleton.COCO.Names)-len(p.Keypoints)))
	if w.landmarks {
		for _, component := range skeleton.ListComponents(&p.Landmarks) {
			for _, l := range component.Points {
				b = appendNumbers(b, l.X, l.Y, l.Z, l.Score)
			}
			b = appendEmptyCells(b, 4*(len(component.Names)-len(component.Points)))
		}
	}
	return b
}

func appendEmptyCells(b []byte, count int) []byte {
	for range count {
		b = append(b, ',')
	}
	return b
}

func (w *csvWriter) Close() error { return cmp.Or(w.table.Flush(), w.file.Close()) }
