package box

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blockmatch"
	"github.com/stance/stance/internal/pipeline/track/kalman"
)

// pursueFace follows the face from the previous image by block matching, and measures its box and velocity.
// It starts from the face that was found then, except in a group, where that may be anyone's.
func (t *track) pursueFace(s *step) {
	const minWidth, maxError = 6, 14 // pixels; luma levels
	dt, sigma := s.frame.DeltaTime, s.params.SilhouetteNoise*t.size()
	predicted := t.filter.Velocity().Mul(dt)
	if !t.Occluded {
		if t.face = t.foundFace; !t.face.Empty() {
			t.filter.Reset(kalman.Face, t.face.Translate(predicted), sigma)
		}
	}
	if t.face.Width() < minWidth || dt == 0 {
		return
	}
	var template blockmatch.Template
	template.Capture(s.frame.Previous, t.face)
	center, meanError := template.Search(s.frame.Image, t.face.Center().Add(predicted), t.face.Width()/2)
	if meanError > maxError {
		t.face = geom.Box{}
		return
	}
	displacement := center.Sub(t.face.Center())
	t.face = t.face.Translate(displacement)
	t.filter.Update(kalman.Face, t.face, 2*sigma)
	t.filter.UpdateVelocity(displacement.Mul(1/dt), 1/dt+0.5*t.size()) // one pixel, and a head that sways on its body
}
