package encode

import (
	"errors"
	"image"
	"io"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

const (
	// blockSize is the side of an H.264 macroblock, the unit of quantizer control.
	blockSize = 16
	// maxTrackedPeople is the number of people whose face and hands each get a track.
	maxTrackedPeople = 2
	// The last track is for the skin of anyone else.
	trackCount = 3*maxTrackedPeople + 1
)

// region is left, top, right and bottom in blocks. The zero value is none.
type region [4]int16

func (r region) union(o region) region {
	if r == (region{}) {
		return o
	}
	if o == (region{}) {
		return r
	}
	return region{min(r[0], o[0]), min(r[1], o[1]), max(r[2], o[2]), max(r[3], o[3])}
}

// margins are added around the face and each hand, as fractions of their width.
var margins = [...]float64{0.08, 0.03, 0.03}

// regionOf returns the macroblocks that r, grown by margin, overlaps by more than minOverlap pixels.
func regionOf(r image.Rectangle, margin float64) region {
	if r.Empty() {
		return region{}
	}
	r = r.Inset(-int(margin * float64(r.Dx())))
	const minOverlap = blockSize / 8
	left, top := max(r.Min.X+minOverlap, 0)/blockSize, max(r.Min.Y+minOverlap, 0)/blockSize
	right, bottom := max((r.Max.X-1-minOverlap)/blockSize, left)+1, max((r.Max.Y-1-minOverlap)/blockSize, top)+1
	return region{int16(left), int16(top), int16(right), int16(bottom)}
}

// Plan is where the faces and hands of a video are.
// Its size is bounded: in a long video each entry stands for several frames.
type Plan struct {
	size   image.Point
	frames int
	// spans[i] covers the frames from i<<spanShift on.
	spans     [][trackCount]region
	spanShift int
}

// maxSpans also bounds ffmpeg's memory, since it holds all its commands.
const maxSpans = 1 << 17

// analysisFPS is the approximate rate of face and hand detection. More gains nothing at macroblock resolution.
const analysisFPS = 15

// NewPlan analyzes source to its end, and calls progress with the time of each analyzed frame.
func NewPlan(source *video.Source, options stance.Options, progress func(seconds float64)) (*Plan, error) {
	// The skin plane outlines face and hands more tightly than keypoints do, which saves a tenth of the bytes.
	options.View, options.Detector = stance.Closeup, stance.NoDetector
	analyzer, err := stance.New(options)
	if err != nil {
		return nil, err
	}
	p := &Plan{size: source.Info().Size}
	frameStride := max(int(source.Info().FPS/analysisFPS+0.5), 1)
	for result := new(stance.Result); ; p.frames++ {
		frame, err := source.Read()
		if errors.Is(err, io.EOF) {
			return p, nil
		}
		if err == nil && p.frames%frameStride == 0 {
			err = analyzer.AnalyzeInto(result, frame)
			progress(result.Time)
		}
		if err != nil {
			return nil, err
		}
		p.add(result)
	}
}

// add records r as the regions of the next frame.
func (p *Plan) add(r *stance.Result) {
	if p.frames>>p.spanShift == maxSpans {
		p.mergeSpanPairs()
	}
	if p.frames>>p.spanShift == len(p.spans) {
		p.spans = append(p.spans, [trackCount]region{})
	}
	span, people := &p.spans[len(p.spans)-1], r.People[:min(len(r.People), maxTrackedPeople)]
	for i := range people {
		parts := &people[i].Parts
		for j, box := range [...]stance.Box{parts.Face.Box, parts.LeftHand.Box, parts.RightHand.Box} {
			span[3*i+j] = span[3*i+j].union(regionOf(box.Rect(), margins[j]))
		}
	}
	span[trackCount-1] = span[trackCount-1].union(regionOf(findOtherSkinBounds(people, r), 0))
}

// findOtherSkinBounds bounds the skin that is to the left or right of all these people.
func findOtherSkinBounds(people []stance.Person, r *stance.Result) (bounds image.Rectangle) {
	area := 0
next:
	for rect := range r.Skin.Rects(r.Size) {
		for i := range people {
			if box := people[i].Box.Rect(); rect.Max.X > box.Min.X && rect.Min.X < box.Max.X {
				continue next
			}
		}
		bounds, area = bounds.Union(rect), area+rect.Dx()*rect.Dy()
	}
	const minValue = 0.005 // of the image: a small face
	if float64(area) < minValue*float64(r.Size.X*r.Size.Y) {
		return image.Rectangle{}
	}
	return bounds
}

func (p *Plan) mergeSpanPairs() {
	for i := range len(p.spans) / 2 {
		for t := range trackCount {
			p.spans[i][t] = p.spans[2*i][t].union(p.spans[2*i+1][t])
		}
	}
	p.spans, p.spanShift = p.spans[:len(p.spans)/2], p.spanShift+1
}

// Empty reports whether no face or hand was found in any frame.
func (p *Plan) Empty() bool {
	for _, span := range p.spans {
		if span != [trackCount]region{} {
			return false
		}
	}
	return true
}
