package limb

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/keypoint/forest"
	"github.com/stance/stance/internal/pipeline/state"
)

// SilhouetteLabeler labels the parts of people without depth. The zero value is ready.
// It labels a few times a second, and translates the parts with the centroid in between.
type SilhouetteLabeler struct {
	// Mirrored is set when the image is a mirror image.
	Mirrored bool
	// Skip selects the people who need no labels. It may be nil.
	Skip func(*state.Track) bool

	states state.PerTrack[silhouetteState]
	skeleton
	output []state.Body
}

// silhouetteState holds a track's latest estimates, in pixels from the centroid, and the shape that gave them.
type silhouetteState struct {
	estimates
	up    geom.Point
	shape [3]float64
	time  float64
}

// Label returns each person's parts: skinParts, and those that the silhouette adds.
func (l *SilhouetteLabeler) Label(frame *state.Frame, tracks *state.Tracks, skinParts []state.Parts) []state.Body {
	l.states.RemoveEnded(tracks)
	l.output = state.Resize(l.output, tracks)
	for i, p := range tracks.People {
		l.output[i] = state.Body{Parts: skinParts[i]}
		o, height := l.states.Get(p.ID), EstimateHeight(p.Silhouette.Area)
		// In a group, the ends of a partial silhouette are not limbs.
		if l.Skip != nil && l.Skip(p) || height < params.MinSilhouetteHeight || p.Occluded {
			*o = silhouetteState{up: o.up}
		} else if o.isStale(frame, p, height) {
			l.relabel(frame, p, skinParts[i][state.Face], o, height)
		}
		l.writeParts(frame, p, &l.output[i].Parts, o, height)
		l.output[i].SilhouetteParts = l.output[i].Parts
	}
	return l.output
}

// describeShape returns a silhouette's width, height and skew, in pixels. The skew changes when an arm moves within the box.
func describeShape(p *state.Track) [3]float64 {
	b := &p.Silhouette
	return [3]float64{float64(b.Bounds.Dx()), float64(b.Bounds.Dy()), 20 * b.XY / math.Sqrt(float64(b.Area))}
}

func (o *silhouetteState) isStale(frame *state.Frame, p *state.Track, height float64) bool {
	age, changed := frame.Time-o.time, false
	for i, v := range describeShape(p) {
		changed = changed || math.Abs(v-o.shape[i]) > params.StaticFraction*height
	}
	return o.shape[0] == 0 || age >= params.StaticRelabelPeriod || changed && age*height >= params.RelabelPeriod*float64(frame.Size().Y)
}

func (l *SilhouetteLabeler) relabel(frame *state.Frame, p *state.Track, face state.Part, o *silhouetteState, height float64) {
	*o = silhouetteState{up: estimateUpVector(p, face, o.up), shape: describeShape(p), time: frame.Time}
	if l.grid.FromSilhouette(&p.Silhouette, height/params.SilhouetteCells); len(l.grid.Body) < params.MinBodyCells {
		return
	}
	l.build()
	o.estimates = l.label(o.up)
	bounds, margin := geom.BoxOf(frame.Image.Rect), float64(1.5*l.grid.CellPixels)
	inner, touching := bounds.Expand(-margin, -margin), p.Silhouette.Box().IoA(bounds.Expand(-1, -1)) < 1
	for j, g := range o.estimates {
		position := l.grid.ToPixels(g.position)
		truncated := touching && !inner.Contains(position) // the limb continues outside the image
		o.estimates[j] = estimate{position: position.Sub(p.Silhouette.Centroid), found: g.found && !truncated}
	}
}

// writeParts adds the estimates to the parts that skin color found.
func (l *SilhouetteLabeler) writeParts(frame *state.Frame, p *state.Track, parts *state.Parts, o *silhouetteState, height float64) {
	for j, g := range o.estimates {
		name, position := partNameOf(forest.Joint(j), l.Mirrored), p.Silhouette.Centroid.Add(g.position)
		switch name {
		case state.Head: // an existing head is more recent, but may be a raised arm if it has no face
			known, upright := parts[name], -o.up.Y > math.Abs(o.up.X)
			g.found = g.found && (!known.Found || upright && !parts[state.Face].Found && known.Center.Dist(position) > 2*headRadius*height)
		case state.LeftHand, state.RightHand: // in infrared, a silhouette is too noisy to locate a hand
			if parts[name].Found { // by skin color, which estimates the facing direction better
				name = state.LeftHand + state.RightHand - name
			}
			g.found = g.found && frame.HasColor && canAddHand(parts, name, position, height)
		}
		if g.found {
			parts[name] = state.Part{Found: true, Center: position}
		}
	}
}

// estimateUpVector returns the unit vector along a body towards its head. For a lying body it keeps the sign of before.
func estimateUpVector(p *state.Track, face state.Part, before geom.Point) geom.Point {
	const elongated, maxLyingSine = 2.5, 0.5 // the ratio of the variances; the sine of the slope below which a body lies
	b := &p.Silhouette
	mean, half := float64((b.XX+b.YY)/2), float64((b.YY-b.XX)/2)
	spread := geom.Point{X: half, Y: b.XY}.Len()
	if mean+spread <= elongated*(mean-spread) {
		return geom.Point{Y: -1}
	}
	up := geom.Point{X: -math.Copysign(math.Sqrt(spread-half), b.XY), Y: -math.Sqrt(spread + half)}
	up = up.Mul(1 / up.Len())
	if face.Found {
		before = face.Center.Sub(b.Centroid)
	}
	if -up.Y < maxLyingSine && up.X*before.X < 0 {
		return up.Mul(-1)
	}
	return up
}
