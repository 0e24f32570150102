package zone

import (
	"image"

	"github.com/stance/stance/internal/pipeline/state"
)

// Named is a zone with its own presence.
type Named struct {
	Name    string
	Polygon Polygon
}

// Presence is the stage that lists the zones that each person is in.
type Presence struct {
	zones  []Named
	people state.PerTrack[[]membership]
	output [][]string
}

// SetZones replaces the zones.
func (z *Presence) SetZones(zones []Named) { *z = Presence{zones: zones} }

// membership is one person's state for one zone.
type membership struct {
	inside      bool
	confirmedAt float64 // when their position last agreed with inside
}

// debounceTime is how long someone must be across a border to count as having crossed it, in seconds.
const debounceTime = 0.4

// Update returns the names of the zones that each person is in.
func (z *Presence) Update(frame *state.Frame, tracks *state.Tracks, postures []state.PostureEstimate) [][]string {
	z.people.RemoveEnded(tracks)
	z.output = state.Resize(z.output, tracks)
	for index, p := range tracks.People {
		memberships := z.people.Get(p.ID)
		first := *memberships == nil
		if first {
			*memberships = make([]membership, len(z.zones))
		}
		z.output[index] = z.output[index][:0]
		for i, zone := range z.zones {
			m := &(*memberships)[i]
			if inside := zone.Polygon.ContainsPerson(frame.Size(), p, postures[index].Posture); first || inside == m.inside || frame.Time-m.confirmedAt >= debounceTime {
				*m = membership{inside, frame.Time}
			}
			if m.inside {
				z.output[index] = append(z.output[index], zone.Name)
			}
		}
	}
	return z.output
}

// ContainsPerson reports whether what supports a person is inside: their feet, their seat, or their center when they lie.
func (p Polygon) ContainsPerson(size image.Point, person *state.Track, posture state.Posture) bool {
	feet, center := person.Box.Foot(), person.Box.Center()
	if person.Silhouette.Area > 0 {
		center = person.Silhouette.Centroid
	}
	switch posture {
	case state.Lying:
		return p.Contains(size, center)
	case state.Sitting:
		return p.Contains(size, feet) || p.Contains(size, center.Add(feet.Sub(center).Mul(0.25)))
	default:
		return p.Contains(size, feet)
	}
}
