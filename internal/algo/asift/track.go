package asift

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
)

const (
	// minAgreeingMatches is the number of matches that must agree on a motion.
	minAgreeingMatches = 3
	// Two matches agree if their motions differ by at most motionTolerance pixels, plus strainTolerance times their distance.
	motionTolerance, strainTolerance = 2, 0.5
)

// TrackPoint returns the position in after of the point at in before. It tries views up to lastLevel until enough
// matches agree, and moves the point with the nearest of those (Brandão et al., section 3.6.2).
func (m *Matcher) TrackPoint(before, after *image.Gray, at geom.Point, lastLevel int) (geom.Point, bool) {
	for matches := range m.Matches(before, after, lastLevel) {
		var nearest Match
		minDistance := math.Inf(1)
		for _, match := range matches {
			if d := match.From.Dist(at); d < minDistance && isConfirmed(match, matches) {
				nearest, minDistance = match, d
			}
		}
		if !math.IsInf(minDistance, 1) {
			return at.Add(nearest.To.Sub(nearest.From)), true
		}
	}
	return geom.Point{}, false
}

// isConfirmed counts only matches at other positions, since the same point is often found twice.
func isConfirmed(match Match, matches []Match) bool {
	agreeing, motion := 1, match.To.Sub(match.From)
	for _, other := range matches {
		if distance := other.From.Dist(match.From); distance > motionTolerance && other.To.Sub(other.From).Dist(motion) <= motionTolerance+float64(strainTolerance*distance) {
			agreeing++
		}
	}
	return agreeing >= minAgreeingMatches
}

// Inpainter fills in the background of patches. The zero value is ready, and reuses its memory.
type Inpainter struct{ queue []image.Point }

// Inpaint replaces each pixel that is 0 by the mean of its neighbors that are not, from the body outwards, so that
// features are found on the body and not along its outline (section 3.6.1). The patch starts at (0, 0).
func (f *Inpainter) Inpaint(patch *image.Gray) {
	f.queue = f.queue[:0]
	for y := range patch.Rect.Dy() {
		for x, v := range patch.Pix[y*patch.Stride:][:patch.Rect.Dx()] {
			if v > queued {
				f.enqueueAround(patch, image.Pt(x, y))
			}
		}
	}
	for head := 0; head < len(f.queue); head++ { //nolint:intrange // the queue grows
		p := f.queue[head]
		sum, count := 0, 0
		for y := max(p.Y-1, 0); y < min(p.Y+2, patch.Rect.Max.Y); y++ {
			for _, v := range patch.Pix[y*patch.Stride:][max(p.X-1, 0):min(p.X+2, patch.Rect.Max.X)] {
				if v > queued {
					sum, count = sum+int(v), count+1
				}
			}
		}
		patch.Pix[p.Y*patch.Stride+p.X] = uint8((sum + count/2) / count)
		f.enqueueAround(patch, p)
	}
}

// MinForegroundLevel is the lowest level that a pixel of the body may have in a patch that is to be filled.
const MinForegroundLevel = queued + 1

// queued marks a pixel of the background that is in the queue.
const queued = 1

func (f *Inpainter) enqueueAround(patch *image.Gray, p image.Point) {
	for _, q := range [...]image.Point{{p.X - 1, p.Y}, {p.X + 1, p.Y}, {p.X, p.Y - 1}, {p.X, p.Y + 1}} {
		if i := q.Y*patch.Stride + q.X; q.In(patch.Rect) && patch.Pix[i] == 0 {
			patch.Pix[i], f.queue = queued, append(f.queue, q)
		}
	}
}
