package landmark

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// replaceParts sets the face and the hands from the landmarks of a person whose body was found. A hand that is too
// small or blurred for its own landmarks takes its position from the body's, if they rate it visible.
func (s *Stage) replaceParts(parts *state.Parts, set *Set, height float64) {
	const minVisibility = 0.8
	newPart := func(box geom.Box) state.Part { return state.Part{Found: true, Center: box.Center(), Box: box} }
	if len(set.Face) > 0 {
		parts[state.Face] = newPart(getBounds(set.Face))
	}
	for side, points := range [...][]Point{left: set.LeftHand, right: set.RightHand} {
		part := &parts[state.LeftHand+state.PartName(side)]
		center := interpolate(set.Body[bodyLeftIndex+side].Point, set.Body[bodyLeftPinky+side].Point, 0.5)
		switch {
		case len(points) > 0:
			*part = newPart(getBounds(points))
		case set.Body[bodyLeftWrist+side].Score >= minVisibility && s.source.bounds.Contains(center):
			*part = newPart(geom.BoxAround(center, handLength*height, handLength*height))
		default:
			*part = state.Part{}
		}
	}
}
