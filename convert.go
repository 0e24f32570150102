package stance

import (
	"image"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline"
	"github.com/stance/stance/internal/pipeline/state"
)

// converter turns the pipeline's output, in working pixels, into a Result in display pixels.
type converter struct {
	working, size  image.Point
	scaleX, scaleY float64
	mirrored       bool
}

func newConverter(working, size image.Point, mirrored bool) converter {
	return converter{working, size, float64(size.X) / float64(working.X), float64(size.Y) / float64(working.Y), mirrored}
}

// convert fills dst, reusing its memory.
func (c converter) convert(dst *Result, out *pipeline.Output) {
	dst.Time, dst.Size = roundTo(out.Frame.Time, 1e6), c.size
	c.convertMask(&dst.Foreground, out.Masks.Foreground)
	c.convertMask(&dst.Skin, out.Masks.Skin)
	dst.People = slices.Grow(dst.People[:0], len(out.Tracks.People)+1)[:len(out.Tracks.People)] // never nil: JSON has [] for nobody
	for i := range dst.People {
		c.convertPerson(&dst.People[i], out, i)
	}
	dst.Events = dst.Events[:0]
	for _, e := range out.Events {
		event := Event{Type: EventType(e.Type), Person: e.Person, Other: e.Other}
		if e.Type == state.PostureChange {
			event.Posture = Posture(e.Posture.String())
		}
		dst.Events = append(dst.Events, event)
	}
}

func (c converter) convertMask(dst *Mask, m *mask.Mask) {
	*dst = Mask{dst.runs[:0], c.working, c.size}
	if m != nil {
		dst.runs = m.AppendRuns(dst.runs)
	}
}

func (c converter) convertPerson(dst *Person, out *pipeline.Output, index int) {
	p, body, posture, alert := out.Tracks.People[index], &out.Bodies[index], &out.Postures[index], out.Alerts[index]
	mass := func(of state.Posture) float64 { return roundTo(posture.Belief[of], 100) }
	part := func(name state.PartName) Part { return c.part(&body.Parts[name]) }
	landmarks := dst.Landmarks
	*dst = Person{
		ID: p.ID, Box: c.box(p.Box), Occluded: p.Occluded, Score: roundTo(p.Score, 100), Keypoints: dst.Keypoints[:0],
		Posture: Posture(posture.Posture.String()),
		Belief:  Belief{mass(state.Standing), mass(state.Sitting), mass(state.Squatting), mass(state.Lying), mass(state.Unknown)},
		Fallen:  alert.Fallen, Down: alert.Down, Surface: Surface(alert.Surface),
		Zones: append(dst.Zones[:0], out.Zones[index]...),
		Parts: Parts{
			part(state.Face), part(state.Head), part(state.Torso),
			part(state.LeftHand), part(state.RightHand), part(state.LeftFoot), part(state.RightFoot),
		},
		Shape:      c.shape(&p.Silhouette),
		Silhouette: Mask{append(dst.Silhouette.runs[:0], p.Silhouette.Runs...), c.working, c.size},
		Axis:       dst.Axis[:0],
	}
	if out.Landmarks != nil {
		c.convertLandmarks(&landmarks, &out.Landmarks[index])
		dst.Landmarks = landmarks
	}
	if out.Poses != nil {
		dst.Pose = out.Poses[index]
	}
	if p.HasKeypoints {
		for i, k := range &p.Keypoints {
			if c.mirrored && i != state.Nose { // left joints have odd indexes, each followed by its right one
				k = p.Keypoints[i-1+2*(i%2)]
			}
			dst.Keypoints = append(dst.Keypoints, Keypoint{roundTo(k.X*c.scaleX, 10), roundTo(k.Y*c.scaleY, 10), roundTo(k.Score, 100)})
		}
	}
	for _, point := range body.Axis {
		at := c.pixel(point)
		dst.Axis = append(dst.Axis, image.Pt(at[0], at[1]))
	}
}

func (c converter) part(p *state.Part) Part {
	if !p.Found {
		return Part{}
	}
	at := c.pixel(p.Center)
	return Part{X: at[0], Y: at[1], Z: round(p.Z), Box: c.box(p.Box)}
}

func (c converter) shape(b *blob.Blob) Shape {
	if b.Area == 0 {
		return Shape{}
	}
	major, minor, lean := b.Axes()
	return Shape{
		Area: round(float64(b.Area) * c.scaleX * c.scaleY), Centroid: c.pixel(b.Centroid),
		Axes: [2]int{round(major * c.scaleY), round(minor * c.scaleY)}, Lean: round(lean * 180 / math.Pi),
	}
}

// pixel is the pixel of the displayed image that holds p.
func (c converter) pixel(p geom.Point) [2]int {
	return [2]int{min(max(int(p.X*c.scaleX), 0), c.size.X-1), min(max(int(p.Y*c.scaleY), 0), c.size.Y-1)}
}

func (c converter) box(b geom.Box) Box {
	scaled := geom.Box{Left: b.Left * c.scaleX, Top: b.Top * c.scaleY, Right: b.Right * c.scaleX, Bottom: b.Bottom * c.scaleY}
	rect := scaled.Rect().Intersect(image.Rectangle{Max: c.size})
	return Box{rect.Min.X, rect.Min.Y, rect.Dx(), rect.Dy()}
}

// roundTo rounds to a multiple of 1/steps. Adding 0 turns a negative zero into a positive one.
func roundTo(v, steps float64) float64 { return math.Round(v*steps)/steps + 0 }

func round(v float64) int { return int(math.Round(v)) }
