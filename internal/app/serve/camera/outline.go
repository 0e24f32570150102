package camera

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"slices"
	"time"

	"golang.org/x/image/vector"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

const (
	// firstOutlineDelay lets the analysis find the people who are in view at the start.
	firstOutlineDelay = time.Second
	outlineInterval   = 30 * time.Second
	// marginFraction is the fraction of a person's size that is left undrawn around them.
	marginFraction = 0.15
)

// outlineRenderer draws the long straight edges of a room: walls, doors and furniture. Faces and body contours
// are curved, so a person whom the analysis has missed adds at most a few isolated strokes, such as a trouser seam.
type outlineRenderer struct {
	drawing *image.Gray
	due     time.Time
}

// update returns a new drawing when one is due, and otherwise nil.
func (o *outlineRenderer) update(now time.Time, frame video.Frame, r *stance.Result) *image.Gray {
	if o.due.IsZero() {
		o.due = now.Add(firstOutlineDelay)
	}
	if now.Before(o.due) {
		return nil
	}
	o.due = now.Add(outlineInterval)
	size := stance.WorkingSize(r.Size)
	drawing := drawOutline(frame.Image, size)
	for i := range r.People {
		box := r.People[i].Box
		margin := int(marginFraction * float64(max(box[2], box[3])))
		o.restorePrevious(drawing, scale(box.Rect().Inset(-margin), r.Size, size))
	}
	for run := range r.Foreground.Rects(size) { // may be a person who is not tracked yet
		o.restorePrevious(drawing, run.Inset(-blurRadius))
	}
	o.drawing = drawing
	return drawing
}

func drawOutline(img *image.YCbCr, size image.Point) *image.Gray {
	drawing := image.NewGray(image.Rectangle{Max: size})
	for _, segment := range detectLineSegments(img, size) {
		drawSegment(drawing, segment)
	}
	return drawing
}

// EncodeOutline returns drawing as PNG, or nil for nil.
func EncodeOutline(drawing *image.Gray) ([]byte, error) {
	if drawing == nil {
		return nil, nil
	}
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, drawing)
	return file.Bytes(), err
}

// restorePrevious replaces region of drawing with the previous drawing, or clears it if there is none.
func (o *outlineRenderer) restorePrevious(drawing *image.Gray, region image.Rectangle) {
	region = region.Intersect(drawing.Rect)
	for y := region.Min.Y; y < region.Max.Y; y++ {
		row := drawing.Pix[y*drawing.Stride:][region.Min.X:region.Max.X]
		if clear(row); o.drawing != nil {
			copy(row, o.drawing.Pix[y*drawing.Stride+region.Min.X:])
		}
	}
}

// drawSegment draws an antialiased line. Its pixels depend on the end points only, not on the frame.
func drawSegment(drawing *image.Gray, s lineSegment) {
	const halfWidth = 1.2 // pixels, to where the intensity is 0
	for t := -s.length / 2; t <= s.length/2; t += 0.5 {
		x, y := s.x+t*s.dx, s.y+t*s.dy
		for row := int(y); row <= int(y)+1; row++ {
			for column := int(x); column <= int(x)+1; column++ {
				if image.Pt(column, row).In(drawing.Rect) {
					intensity := max(1-math.Hypot(float64(column)-x, float64(row)-y)/halfWidth, 0)
					pixel := &drawing.Pix[drawing.PixOffset(column, row)]
					*pixel = max(*pixel, uint8(255*min(1.5*intensity, 1)))
				}
			}
		}
	}
}

// eraseIgnoredZones returns a copy of drawing without the pixels that a zone of the kind Ignore touches.
func eraseIgnoredZones(drawing *image.Gray, zones []stance.Zone) *image.Gray {
	if drawing == nil {
		return nil
	}
	erased := &image.Gray{Pix: slices.Clone(drawing.Pix), Stride: drawing.Stride, Rect: drawing.Rect}
	size := drawing.Rect.Size()
	for _, zone := range zones {
		if zone.Kind != stance.Ignore {
			continue
		}
		polygon := vector.NewRasterizer(size.X, size.Y)
		addPoint := polygon.MoveTo
		for _, point := range zone.Points {
			addPoint(float32(point[0]*float64(size.X)), float32(point[1]*float64(size.Y)))
			addPoint = polygon.LineTo
		}
		polygon.ClosePath()
		coverage := image.NewAlpha(drawing.Rect)
		polygon.Draw(coverage, coverage.Rect, image.Opaque, image.Point{})
		for i, alpha := range coverage.Pix {
			if alpha > 0 {
				erased.Pix[i] = 0
			}
		}
	}
	return erased
}
