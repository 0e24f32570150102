package render

import (
	"image"
	"maps"
	"slices"
	"strconv"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
)

const (
	trailSeconds = 3.0
	// trailIntervalSeconds is the sampling interval of a trail, long enough to smooth out the gait.
	trailIntervalSeconds = 0.25
)

// trailPoint is a person's floor position at one time.
type trailPoint struct {
	time     float64
	position image.Point
}

// floorPoint is the point of the floor under a person.
func floorPoint(p *stance.Person) image.Point {
	box := p.Box.Rect()
	if p.Shape.Area > 0 && !p.Occluded {
		return image.Pt(p.Shape.Centroid[0], box.Max.Y)
	}
	return image.Pt((box.Min.X+box.Max.X)/2, box.Max.Y)
}

// appendTrailPoint appends the floor point of p, at most once per trailIntervalSeconds.
func appendTrailPoint(path []trailPoint, p *stance.Person, now float64) []trailPoint {
	if len(path) > 0 && now-path[len(path)-1].time < trailIntervalSeconds {
		return path
	}
	return append(path, trailPoint{now, floorPoint(p)})
}

func (r *Renderer) updateHistory(result *stance.Result) {
	r.history.Add(result)
	r.history.DropBefore(result.Time - timelineSeconds)
	old := func(s trailPoint) bool { return result.Time-s.time > trailSeconds }
	for i := range result.People {
		p := &result.People[i]
		r.trails[p.ID] = slices.DeleteFunc(appendTrailPoint(r.trails[p.ID], p, result.Time), old)
	}
	maps.DeleteFunc(r.trails, func(_ int, trail []trailPoint) bool { return old(trail[len(trail)-1]) })
}

func (r *Renderer) drawTrail(p *stance.Person) {
	to := floorPoint(p)
	for _, s := range slices.Backward(r.trails[p.ID]) {
		recency := 1 - (r.history.Seconds-s.time)/trailSeconds
		r.canvas.MoveTo(r.canvas.transformPoint(s.position.X, s.position.Y))
		r.canvas.LineTo(r.canvas.transformPoint(to.X, to.Y))
		r.canvas.SetColor(withOpacity(idColor(p.ID), 0.15+0.75*recency))
		r.canvas.SetLineWidth((0.6 + recency) * r.canvas.lineWidth)
		r.canvas.Stroke()
		to = s.position
	}
}

func (r *Renderer) drawParts(p *stance.Person) {
	// Markers scale with the person, and small ones omit the letter.
	const markerSizeFraction = 0.045
	parts := &p.Parts
	radius := min(markerSizeFraction*float64(max(p.Box[2], p.Box[3]))*r.canvas.scale.Y, 0.65*r.canvas.em)
	if len(p.Keypoints) == 0 { // otherwise the skeleton shows them
		for _, part := range []stance.Part{parts.Head, parts.Torso, parts.LeftFoot, parts.RightFoot} {
			r.drawMarker(p, part, 0.55*radius, "")
		}
	}
	if face := parts.Face; face.Found() && len(p.Landmarks.Face) == 0 {
		x, y := r.canvas.transformPoint(face.X, face.Y)
		width, height := r.canvas.transformPoint(face.Box[2], face.Box[3])
		r.canvas.DrawEllipse(x, y, max(0.6*width, radius), max(0.6*height, radius))
		r.canvas.stroke(white, 0.9)
	}
	if len(p.Landmarks.LeftHand) == 0 { // a marker would hide the fingers
		r.drawMarker(p, parts.LeftHand, radius, "L")
	}
	if len(p.Landmarks.RightHand) == 0 {
		r.drawMarker(p, parts.RightHand, radius, "R")
	}
}

func (r *Renderer) drawMarker(p *stance.Person, part stance.Part, radius float64, letter string) {
	if !part.Found() {
		return
	}
	x, y := r.canvas.transformPoint(part.X, part.Y)
	r.canvas.DrawCircle(x, y, radius)
	r.canvas.SetColor(white)
	r.canvas.FillPreserve()
	r.canvas.stroke(personColor(p), 0.6)
	if radius >= 0.55*r.canvas.em {
		r.canvas.drawText(letter, x-r.canvas.textWidth(letter)/2, y, nearBlack)
	}
}

// drawLabels draws a label above each person, moved up where it would overlap another.
func (r *Renderer) drawLabels(people []stance.Person) {
	var occupied []image.Rectangle
	for i := range people {
		p := &people[i]
		text, box := formatLabel(p), r.canvas.transformRect(p.Box.Rect())
		bounds := r.canvas.layoutLabel(text, (box.Min.X+box.Max.X)/2, box.Min.Y-int(3*r.canvas.lineWidth))
		for slices.ContainsFunc(occupied, bounds.Overlaps) && bounds.Min.Y > bounds.Dy() {
			bounds = bounds.Sub(image.Pt(0, 1+bounds.Dy()/4))
		}
		occupied = append(occupied, bounds)
		r.canvas.drawLabel(text, bounds, personColor(p))
	}
}

func formatLabel(p *stance.Person) string {
	text := strconv.Itoa(p.ID)
	switch {
	case p.Down:
		text += " DOWN"
	case timeline.StateOf(p) == timeline.Fallen:
		text += " FALLEN"
	case p.Posture != stance.Unknown:
		text += " " + string(p.Posture)
	}
	if p.Pose != "" {
		text += " · " + p.Pose
	}
	return text
}

func (r *Renderer) drawZones(result *stance.Result) {
	for _, zone := range r.zones {
		corner := r.size
		for _, point := range zone.Points {
			x, y := point[0]*float64(r.size.X), point[1]*float64(r.size.Y)
			r.canvas.LineTo(x, y)
			if int(y) < corner.Y {
				corner = image.Pt(int(x), int(y))
			}
		}
		r.canvas.ClosePath()
		if zone.Kind == stance.Ignore {
			r.canvas.SetColor(withOpacity(nearBlack, 0.5))
			r.canvas.FillPreserve()
		}
		c := withOpacity(white, 0.55)
		if slices.ContainsFunc(result.People, func(p stance.Person) bool { return slices.Contains(p.Zones, zone.Name) }) {
			c = white
		}
		r.canvas.stroke(c, 0.7)
		r.canvas.drawLabel(zone.Name, r.canvas.layoutLabel(zone.Name, corner.X, corner.Y), c)
	}
}
