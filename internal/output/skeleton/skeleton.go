// Package skeleton has the names and connections of the COCO keypoints and of MediaPipe Holistic's landmarks.
package skeleton

import (
	"strconv"
	"strings"

	"github.com/stance/stance"
)

// Below these scores, a point is only an estimate of a hidden joint.
const (
	MinKeypointScore = 0.2
	MinLandmarkScore = 0.5
)

// Topology describes a list of points.
type Topology struct {
	Names []string
	// Polylines are sequences of connected point indexes.
	Polylines [][]int
}

// Edges lists the pairs of connected points.
func (t *Topology) Edges() (edges [][2]int) {
	for _, line := range t.Polylines {
		for i := range line[1:] {
			edges = append(edges, [2]int{line[i], line[i+1]})
		}
	}
	return edges
}

// COCO is the topology of Person.Keypoints.
var COCO = Topology{
	Names: strings.Fields(`nose left_eye right_eye left_ear right_ear left_shoulder right_shoulder left_elbow right_elbow
		left_wrist right_wrist left_hip right_hip left_knee right_knee left_ankle right_ankle`),
	Polylines: [][]int{{3, 1, 0, 2, 4}, {9, 7, 5, 6, 8, 10}, {5, 11, 13, 15}, {6, 12, 14, 16}, {11, 12}},
}

// Indexes in COCO.
const (
	LeftAnkle  = 15
	RightAnkle = 16
)

// The topologies of Person.Landmarks.
var (
	Body = Topology{
		Names: strings.Fields(`nose left_eye_inner left_eye left_eye_outer right_eye_inner right_eye right_eye_outer
			left_ear right_ear mouth_left mouth_right left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist
			left_pinky right_pinky left_index right_index left_thumb right_thumb left_hip right_hip left_knee right_knee
			left_ankle right_ankle left_heel right_heel left_foot_index right_foot_index`),
		Polylines: [][]int{
			{7, 3, 2, 1, 0, 4, 5, 6, 8}, {9, 10}, {21, 15, 13, 11, 12, 14, 16, 22}, {15, 17, 19, 15}, {16, 18, 20, 16},
			{11, 23, 25, 27, 29, 31, 27}, {12, 24, 26, 28, 30, 32, 28}, {23, 24},
		},
	}
	Hand = Topology{
		Names: strings.Fields(`wrist thumb_cmc thumb_mcp thumb_ip thumb_tip
			index_finger_mcp index_finger_pip index_finger_dip index_finger_tip
			middle_finger_mcp middle_finger_pip middle_finger_dip middle_finger_tip
			ring_finger_mcp ring_finger_pip ring_finger_dip ring_finger_tip pinky_mcp pinky_pip pinky_dip pinky_tip`),
		Polylines: [][]int{{0, 1, 2, 3, 4}, {0, 5, 9, 13, 17, 0}, {5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16}, {17, 18, 19, 20}},
	}
	// Face names its points by index, and connects only the contours.
	Face = Topology{
		Names: formatIndexes(468),
		Polylines: [][]int{
			{ // oval
				10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
				152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109, 10,
			},
			{61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 409, 270, 269, 267, 0, 37, 39, 40, 185, 61}, // outer lips
			{78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 415, 310, 311, 312, 13, 82, 81, 80, 191, 78}, // inner lips
			{263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466, 263},           // left eye
			{33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246, 33},               // right eye
			{276, 283, 282, 295, 285}, {300, 293, 334, 296, 336}, {46, 53, 52, 65, 55}, {70, 63, 105, 66, 107}, // eyebrows
		},
	}
)

func formatIndexes(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// Component is one member of a person's Landmarks.
type Component struct {
	// Name is its JSON key.
	Name string
	*Topology
	// Points is empty if the component was not found.
	Points []stance.Landmark
}

// ListComponents returns the members of l, in the order of the JSON.
func ListComponents(l *stance.Landmarks) [4]Component {
	return [...]Component{{"body", &Body, l.Body}, {"left_hand", &Hand, l.LeftHand}, {"right_hand", &Hand, l.RightHand}, {"face", &Face, l.Face}}
}

// NamedPart is one member of a person's Parts, with its JSON key.
type NamedPart struct {
	Name string
	*stance.Part
}

// ListParts returns the members of p, in the order of the JSON.
func ListParts(p *stance.Parts) [7]NamedPart {
	return [...]NamedPart{
		{"face", &p.Face}, {"head", &p.Head}, {"torso", &p.Torso},
		{"left_hand", &p.LeftHand}, {"right_hand", &p.RightHand}, {"left_foot", &p.LeftFoot}, {"right_foot", &p.RightFoot},
	}
}
