// Package asift matches two images under any change of viewpoint (Morel and Yu 2009): it simulates
// the views of a tilted camera, and compares the SIFT features of each with those of all the others.
package asift

import (
	"image"
	"iter"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/kernel/wide"
)

const (
	// MaxLevel is the level of the steepest views, which are tilted by 80°.
	MaxLevel = 5

	maxDistanceRatio = 0.7 // of the nearest descriptor's distance to the second nearest's
	// maxSecondDistance is the squared distance of a typical second neighbor. It is a cap, since a small patch may have few features.
	maxSecondDistance = 300 * 300
)

// Match is one point in both images, from their top left corners.
type Match struct{ From, To geom.Point }

// Matcher matches images. The zero value is ready, and reuses its memory.
type Matcher struct {
	simulator
	images    [2]plane
	views     [2][]view
	distances []uint32
	matches   []Match
	seen      map[[4]int16]bool
}

// Matches yields the distinct matches so far, as ever steeper views are compared: first plain SIFT,
// then again after each view up to lastLevel. Stop as soon as they suffice; they are valid until the next call.
func (m *Matcher) Matches(from, to *image.Gray, lastLevel int) iter.Seq[[]Match] {
	return func(yield func([]Match) bool) {
		if !m.reset(from, to) {
			return
		}
		for level := range lastLevel + 1 {
			for rotation := range rotationCount(level) {
				m.addViews(level, rotation)
				if !yield(m.matches) {
					return
				}
			}
		}
	}
}

func (m *Matcher) reset(from, to *image.Gray) bool {
	if m.seen == nil {
		m.seen = map[[4]int16]bool{}
	}
	clear(m.seen)
	m.matches = m.matches[:0]
	for i, img := range [2]*image.Gray{from, to} {
		if min(img.Rect.Dx(), img.Rect.Dy()) < minOctaveSize {
			return false
		}
		m.images[i].load(img)
		m.views[i] = m.views[i][:0]
	}
	return true
}

// addViews simulates one more view of each image, and compares it with all views of the other.
func (m *Matcher) addViews(level, rotation int) {
	n := len(m.views[0])
	for i := range m.views {
		m.views[i] = slices.Grow(m.views[i], 1)[:n+1]
		m.simulate(&m.views[i][n], &m.images[i], level, rotation)
	}
	from, to := m.views[0], m.views[1]
	for i := range n {
		m.compare(&from[n], &to[i])
		m.compare(&from[i], &to[n])
	}
	m.compare(&from[n], &to[n])
}

// compare is Lowe's ratio test, within one pair of views.
func (m *Matcher) compare(from, to *view) {
	m.distances = slices.Grow(m.distances[:0], len(to.descriptors))[:len(to.descriptors)]
	for i := range from.descriptors {
		wide.SquaredDistances(m.distances, &from.descriptors[i], to.descriptors)
		nearest, minDistance, second := 0, uint32(math.MaxUint32), uint32(maxSecondDistance)
		for j, d := range m.distances {
			if d < minDistance {
				nearest, minDistance, second = j, d, min(minDistance, second)
			} else if d < second {
				second = d
			}
		}
		if float64(minDistance) < maxDistanceRatio*maxDistanceRatio*float64(second) {
			m.add(Match{from.points[i], to.points[nearest]})
		}
	}
}

// add drops a match that another pair of views has found already, to within a few pixels.
func (m *Matcher) add(match Match) {
	const pixels = 3
	key := [4]int16{int16(match.From.X / pixels), int16(match.From.Y / pixels), int16(match.To.X / pixels), int16(match.To.Y / pixels)}
	if !m.seen[key] {
		m.seen[key], m.matches = true, append(m.matches, match)
	}
}
