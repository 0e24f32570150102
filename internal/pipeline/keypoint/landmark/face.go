package landmark

import (
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/nn"
)

const (
	// Indexes of the outer corners of the eyes.
	faceRightEye, faceLeftEye = 33, 263
	// faceMargin is the side of the face's region, in face sizes.
	faceMargin = 1.5
	// faceLength is in body heights.
	faceLength = 0.125
)

// updateFace follows the face from its previous landmarks, or else starts from the body's.
func (s *Stage) updateFace(p *person) {
	face, expected := &p.face, estimateFaceRegion(p)
	if faceLength*p.getHeight()*s.source.scale.Y < params.MinFaceSize || !s.source.bounds.Contains(expected.center) {
		face.isFound = false
		return
	}
	isOnBody := func() bool {
		return face.isFound && face.region.center.Dist(expected.center) < 0.35*expected.size &&
			face.region.size > expected.size/2 && face.region.size < 2*expected.size
	}
	if isOnBody() && !face.isUnchanged(&s.source, face.region) {
		s.inferFace(face, face.region)
	}
	if face.isFound = isOnBody(); face.isFound || face.isUnchanged(&s.source, expected) {
		return
	}
	s.inferFace(face, expected)
	if face.isFound {
		s.inferFace(face, face.region)
	}
	if face.isFound = isOnBody(); !face.isFound {
		face.recordSample(&s.source, expected)
	}
}

func estimateFaceRegion(p *person) region {
	points := p.body.points
	eyes, mouth := interpolate(points[bodyLeftEye].Point, points[bodyRightEye].Point, 0.5), getMidpoint(points, bodyLeftMouth)
	center := interpolate(interpolate(eyes, mouth, 0.3), getMidpoint(points, bodyLeftEar), 0.2)
	size := max(2.6*eyes.Dist(mouth), 1.2*points[bodyLeftEar].Dist(points[bodyLeftEar+1].Point), 0.7*faceLength*p.getHeight())
	return newRegion(center, eyes.Sub(mouth), faceMargin*size)
}

func (s *Stage) inferFace(face *part, r region) {
	n := &s.faceNetwork
	n.run(&s.source, r, nil)
	face.recordSample(&s.source, r)
	presence := float64(nn.Sigmoid(n.getOutput(1)[0]))
	face.points = slices.Grow(face.points[:0], FaceCount)[:FaceCount]
	n.decodePoints(face.points, 3, 1, presence)
	right := face.points[faceLeftEye].Sub(face.points[faceRightEye].Point)
	face.region = encloseRegion(face.points, geom.Point{X: right.Y, Y: -right.X}).adjust(0, faceMargin)
	face.isFound = presence >= params.MinPresence
}
