package state

import "github.com/stance/stance/internal/geom"

// Body is the output of the keypoint stages for one person.
type Body struct {
	Parts Parts
	// SilhouetteParts is Parts before the scene view merges keypoints into it. The silhouette features of poses are defined on it.
	SilhouetteParts Parts
	// Axis is points of the medial axis, with depth.
	Axis []geom.Point
	// Stature is the height of the body's highest point above the floor, and Elevation
	// that of its center, in meters. Both are 0 without depth or a known floor.
	Stature, Elevation float64
}

// Parts holds the position of each body part.
type Parts [PartCount]Part

// PartName indexes Parts. Left and right are the person's own.
type PartName int

// The parts of a body.
const (
	Face PartName = iota
	Head
	Torso
	LeftHand
	RightHand
	LeftFoot
	RightFoot
	PartCount
)

// Part is the position of a body part.
type Part struct {
	Found  bool
	Center geom.Point
	// Box is empty when the extent is unknown.
	Box geom.Box
	// Z is the distance in millimeters, and 0 without depth.
	Z float64
}
