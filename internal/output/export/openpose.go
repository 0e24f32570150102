package export

import (
	"math"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/skeleton"
	"github.com/stance/stance/video"
)

const openPoseSignature = `"generator":"stance"`

// OpenPoseSequence is the file naming of OpenPose's --write_json, for a video with the given name without extension.
func OpenPoseSequence(videoName string) atomicfile.SequenceFormat {
	return atomicfile.SequenceFormat{Prefix: videoName + "_", Digits: 12, Suffix: "_keypoints.json", Signature: openPoseSignature}
}

// body25 defines each point of OpenPose's BODY_25 as the mean of COCO keypoints, or of body landmarks.
// The small toes have no counterpart.
var body25 = [25]struct{ keypoints, landmarks []int }{
	{[]int{0}, []int{0}}, {[]int{5, 6}, []int{11, 12}}, // nose, neck
	{[]int{6}, []int{12}}, {[]int{8}, []int{14}}, {[]int{10}, []int{16}}, // right arm
	{[]int{5}, []int{11}}, {[]int{7}, []int{13}}, {[]int{9}, []int{15}}, // left arm
	{[]int{11, 12}, []int{23, 24}},                                         // mid hip
	{[]int{12}, []int{24}}, {[]int{14}, []int{26}}, {[]int{16}, []int{28}}, // right leg
	{[]int{11}, []int{23}}, {[]int{13}, []int{25}}, {[]int{15}, []int{27}}, // left leg
	{[]int{2}, []int{5}}, {[]int{1}, []int{2}}, {[]int{4}, []int{8}}, {[]int{3}, []int{7}}, // eyes, ears
	{nil, []int{31}}, {}, {nil, []int{29}}, // left big toe, small toe, heel
	{nil, []int{32}}, {}, {nil, []int{30}}, // right big toe, small toe, heel
}

// face68 is the face landmark nearest to each point of the 68-point iBUG layout. OpenPose appends the two pupils.
var face68 = [68]int{
	127, 234, 93, 132, 58, 172, 150, 176, 152, 400, 379, 397, 288, 361, 323, 454, 356, // jaw
	70, 63, 105, 66, 107, 336, 296, 334, 293, 300, // eyebrows
	168, 197, 5, 4, 98, 97, 2, 326, 327, // nose
	33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380, // right eye, left eye
	61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91, 78, 81, 13, 311, 308, 402, 14, 178, // outer lips, inner lips
}

type openPoseWriter struct {
	files     *atomicfile.Sequence
	landmarks bool
	text      []byte
}

// NewOpenPose returns a Writer of one JSON file for every frame. files must have the format of OpenPoseSequence.
// Without landmarks, the lists for the face and the hands are empty.
func NewOpenPose(files *atomicfile.Sequence, landmarks bool) output.Writer {
	return output.WriterFunc((&openPoseWriter{files: files, landmarks: landmarks}).write)
}

func (w *openPoseWriter) write(_ video.Frame, r *stance.Result) error {
	b := w.text[:0]
	b = append(b, `{"version":1.3,`+openPoseSignature+`,"people":[`...)
	for i := range r.People {
		if p := &r.People[i]; len(p.Keypoints) > 0 || !p.Landmarks.IsZero() {
			b = w.appendPerson(b, p)
		}
	}
	w.text = closeList(b, "]}\n")
	return w.files.Append(w.text)
}

func (w *openPoseWriter) appendPerson(b []byte, p *stance.Person) []byte {
	b = appendNumbers(append(b, `{"person_id":[`...), float64(p.ID))
	b = appendBody25(closeList(b, `],"pose_keypoints_2d":[`), p)
	b = closeList(b, `],"face_keypoints_2d":[`)
	if w.landmarks {
		for _, index := range face68 {
			b = appendMeanLandmark(b, p.Landmarks.Face, 0, index)
		}
		b = appendMeanLandmark(b, p.Landmarks.Face, 0, face68[36:42]...) // the centers of the eyes
		b = appendMeanLandmark(b, p.Landmarks.Face, 0, face68[42:48]...)
	}
	b = w.appendHand(closeList(b, `],"hand_left_keypoints_2d":[`), p.Landmarks.LeftHand)
	b = w.appendHand(closeList(b, `],"hand_right_keypoints_2d":[`), p.Landmarks.RightHand)
	return closeList(b, `],"pose_keypoints_3d":[],"face_keypoints_3d":[],"hand_left_keypoints_3d":[],"hand_right_keypoints_3d":[]},`)
}

func (w *openPoseWriter) appendHand(b []byte, hand []stance.Landmark) []byte {
	if w.landmarks {
		for index := range skeleton.Hand.Names {
			b = appendMeanLandmark(b, hand, 0, index)
		}
	}
	return b
}

// appendBody25 uses the body landmarks if they were found, and otherwise the keypoints.
func appendBody25(b []byte, p *stance.Person) []byte {
	var storage [17]stance.Landmark
	keypoints := storage[:0]
	for _, k := range p.Keypoints {
		keypoints = append(keypoints, stance.Landmark{X: k.X, Y: k.Y, Score: k.Score})
	}
	for _, source := range &body25 {
		if len(p.Landmarks.Body) > 0 {
			b = appendMeanLandmark(b, p.Landmarks.Body, skeleton.MinLandmarkScore, source.landmarks...)
		} else {
			b = appendMeanLandmark(b, keypoints, skeleton.MinKeypointScore, source.keypoints...)
		}
	}
	return b
}

// appendMeanLandmark appends the mean position and the lowest score of the points at indexes.
// It appends 0,0,0, OpenPose's missing point, if there are none or the score is below minScore.
func appendMeanLandmark(b []byte, points []stance.Landmark, minScore float64, indexes ...int) []byte {
	if len(points) == 0 || len(indexes) == 0 {
		return appendNumbers(b, 0, 0, 0)
	}
	x, y, score := 0.0, 0.0, math.Inf(1)
	for _, i := range indexes {
		x, y, score = x+points[i].X, y+points[i].Y, min(score, points[i].Score)
	}
	if score < minScore {
		return appendNumbers(b, 0, 0, 0)
	}
	scale := 1000 / float64(len(indexes))
	return appendNumbers(b, math.Round(x*scale)/1000, math.Round(y*scale)/1000, score)
}
