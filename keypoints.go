package stance

import "encoding/json"

// Keypoint is a joint's position in fractional pixels, and its confidence, 0..1. In JSON it is [x, y, score].
// A joint that is hidden or outside the image has an estimated position and a low Score.
type Keypoint struct{ X, Y, Score float64 }

// MarshalJSON implements json.Marshaler.
func (k Keypoint) MarshalJSON() ([]byte, error) { return json.Marshal([...]float64{k.X, k.Y, k.Score}) }

// UnmarshalJSON implements json.Unmarshaler.
func (k *Keypoint) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[...]*float64{&k.X, &k.Y, &k.Score})
}

// Landmark is a point of MediaPipe Holistic's models. X and Y are fractional pixels, and Z is the depth relative to the
// part's origin, on the same scale and smaller when nearer. Score is 0..1. In JSON it is [x, y, z, score].
type Landmark struct{ X, Y, Z, Score float64 }

// MarshalJSON implements json.Marshaler.
func (l Landmark) MarshalJSON() ([]byte, error) {
	return json.Marshal([...]float64{l.X, l.Y, l.Z, l.Score})
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *Landmark) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[...]*float64{&l.X, &l.Y, &l.Z, &l.Score})
}

// Landmarks are in MediaPipe's order. A part that was not found is empty. Left and right are the person's own.
type Landmarks struct {
	// Body has 33 landmarks.
	Body []Landmark `json:"body,omitempty"`
	// LeftHand and RightHand have 21 each.
	LeftHand  []Landmark `json:"left_hand,omitempty"`
	RightHand []Landmark `json:"right_hand,omitempty"`
	// Face has 468.
	Face []Landmark `json:"face,omitempty"`
}

// IsZero reports whether no part was found.
func (l Landmarks) IsZero() bool {
	return len(l.Body)+len(l.LeftHand)+len(l.RightHand)+len(l.Face) == 0
}
