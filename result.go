package stance

import "image"

// Result is what one frame shows. It encodes as one line of the JSON output.
// Coordinates are pixels from the top left of the image as a player shows it.
type Result struct {
	// Frame counts from 1.
	Frame int `json:"frame"`
	// Time is in seconds since the first frame.
	Time float64 `json:"time"`
	// People are sorted by ID.
	People []Person `json:"people"`
	Events []Event  `json:"events,omitempty"`

	// Size is the image's width and height.
	Size image.Point `json:"-"`
	// Foreground holds people, and also animals and objects that are not part of the background.
	Foreground Mask `json:"-"`
	// Skin is the face-and-hands plane of the Closeup view.
	Skin Mask `json:"-"`
}

// Person is someone in view.
type Person struct {
	// ID counts from 1, and is never given to someone else.
	ID  int `json:"id"`
	Box Box `json:"box"`
	// Occluded says that the person is in a group or hidden, so Box is an estimate.
	Occluded bool `json:"occluded"`
	// Score is the confidence that this is a person, 0..1.
	Score   float64 `json:"score,omitempty"`
	Posture Posture `json:"posture"`
	Belief  Belief  `json:"belief"`
	// Surface is what supports someone who sits or lies. It is empty when unknown.
	Surface Surface `json:"surface,omitempty"`
	// Fallen holds from a fall event, and Down from a down event, until the person is up again.
	Fallen bool `json:"fallen,omitempty"`
	Down   bool `json:"down,omitempty"`
	// Zones are the names of the zones that the person is in.
	Zones []string `json:"zones,omitempty"`
	Parts Parts    `json:"parts"`
	// Keypoints are the 17 joints in COCO order. They are empty without the detector.
	Keypoints []Keypoint `json:"keypoints,omitempty"`
	// Landmarks are empty without Options.Landmarks.
	Landmarks Landmarks `json:"landmarks,omitzero"`
	// Pose is the trained pose that fits, if any.
	Pose string `json:"pose,omitempty"`
	// Shape measures Silhouette. Both are empty while the person is fully occluded.
	Shape      Shape `json:"shape,omitzero"`
	Silhouette Mask  `json:"-"`
	// Axis is points of the medial axis, with a depth camera.
	Axis []image.Point `json:"-"`
}

// Box is left, top, width, height.
type Box [4]int

// Rect returns the box as the image package has it.
func (b Box) Rect() image.Rectangle { return image.Rect(b[0], b[1], b[0]+b[2], b[1]+b[3]) }

// Shape is the moments of a silhouette.
type Shape struct {
	// Area is in pixels.
	Area     int    `json:"area"`
	Centroid [2]int `json:"centroid"`
	// Axes are the lengths of the major and the minor principal axis.
	Axes [2]int `json:"axes"`
	// Lean is the major axis' angle from the vertical in degrees, -90..90, positive when the top leans right.
	Lean int `json:"lean"`
}

// Posture is how a body is held.
type Posture string

// The postures.
const (
	Standing  Posture = "standing"
	Sitting   Posture = "sitting"
	Squatting Posture = "squatting"
	Lying     Posture = "lying"
	Unknown   Posture = "unknown"
)

// Surface is what supports a person.
type Surface string

// The surfaces.
const (
	Floor     Surface = "floor"
	Furniture Surface = "furniture"
)

// Belief is the mass of evidence for each posture. Unknown is the conflict between the sources.
type Belief struct {
	Standing  float64 `json:"standing,omitempty"`
	Sitting   float64 `json:"sitting,omitempty"`
	Squatting float64 `json:"squatting,omitempty"`
	Lying     float64 `json:"lying,omitempty"`
	Unknown   float64 `json:"unknown,omitempty"`
}

// Parts are the body parts that were found. Left and right are the person's own.
type Parts struct {
	Face      Part `json:"face,omitzero"`
	Head      Part `json:"head,omitzero"`
	Torso     Part `json:"torso,omitzero"`
	LeftHand  Part `json:"left_hand,omitzero"`
	RightHand Part `json:"right_hand,omitzero"`
	LeftFoot  Part `json:"left_foot,omitzero"`
	RightFoot Part `json:"right_foot,omitzero"`
}

// Part is a body part's center. It is the zero value when the part was not found.
type Part struct {
	X int `json:"x"`
	Y int `json:"y"`
	// Z is the distance in millimeters, with a depth camera.
	Z int `json:"z,omitempty"`
	// Box is the extent, when known.
	Box Box `json:"box,omitzero"`
}

// Found reports whether the part was found.
func (p Part) Found() bool { return p != Part{} }

// EventType names something that happened.
type EventType string

// The types of event.
const (
	Enter         EventType = "enter"
	Leave         EventType = "leave"
	Merge         EventType = "merge"
	Split         EventType = "split"
	PostureChange EventType = "posture"
	Fall          EventType = "fall"
	Down          EventType = "down"
	Recovered     EventType = "recovered"
)

// Event is something that happened to a person in this frame.
type Event struct {
	Type   EventType `json:"type"`
	Person int       `json:"person"`
	// Other is the second person of a merge or split.
	Other int `json:"other,omitempty"`
	// Posture is the new posture of a PostureChange.
	Posture Posture `json:"posture,omitempty"`
}
