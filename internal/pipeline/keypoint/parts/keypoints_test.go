package parts

import (
	"image"
	"slices"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// newTrack returns a person 200 pixels tall with the left arm out. facing is 1 for a frontal view and -1 for a back view.
func newTrack(facing float64) *state.Track {
	track := &state.Track{HasKeypoints: true}
	track.Keypoints[state.Nose] = state.Keypoint{X: 100, Y: 18, Score: 0.7}
	for i, p := range []geom.Point{{X: 4, Y: 14}, {X: 9, Y: 15}, {X: 21, Y: 40}, {X: 25, Y: 72}, {X: 25, Y: 100}, {X: 12, Y: 98}, {X: 12, Y: 147}, {X: 12, Y: 196}} {
		track.Keypoints[1+2*i] = state.Keypoint{X: 100 + facing*p.X, Y: p.Y, Score: 0.7}
		track.Keypoints[2+2*i] = state.Keypoint{X: 100 - facing*p.X, Y: p.Y, Score: 0.7}
	}
	track.Keypoints[state.LeftWrist].Point = geom.Point{X: 100 + facing*53, Y: 72}
	return track
}

var testBounds = geom.Box{Right: 200, Bottom: 220}

func TestMergeKeypointsAssignsSidesAndHidesFaceInBackView(t *testing.T) {
	for _, facing := range []float64{1, -1} {
		for mirrored, extended := range map[bool]state.PartName{false: state.LeftHand, true: state.RightHand} {
			merged := mergeKeypoints(&state.Parts{}, newTrack(facing), testBounds, mirrored)
			if expected := (geom.Point{X: 100 + facing*60, Y: 72}); merged[extended].Center.Dist(expected) > 1 {
				t.Errorf("facing %v, mirrored %v: part %d is %+v, expected it at %v", facing, mirrored, extended, merged[extended], expected)
			}
			for name, part := range merged {
				if expected := facing > 0 || state.PartName(name) != state.Face; part.Found != expected {
					t.Errorf("facing %v, mirrored %v: part %d has Found %v", facing, mirrored, name, part.Found)
				}
			}
		}
	}
}

func TestMergeKeypointsOmitsLowScoringAndCroppedJoints(t *testing.T) {
	track := newTrack(1)
	for _, joint := range []int{state.RightWrist, state.Nose, state.LeftEye, state.RightEye} {
		track.Keypoints[joint].Score = 0.15
	}
	merged := mergeKeypoints(&state.Parts{}, track, geom.Box{Right: 200, Bottom: 180}, false)
	for name, part := range merged {
		if expected := slices.Contains([]state.PartName{state.Head, state.Torso, state.LeftHand}, state.PartName(name)); part.Found != expected {
			t.Errorf("part %d has Found %v, expected %v", name, part.Found, expected)
		}
	}
}

func TestMergeKeypointsOmitsHiddenHands(t *testing.T) {
	for _, facing := range []float64{1, -1} {
		track := newTrack(facing)
		track.Keypoints[state.RightWrist].Point = geom.Point{X: 100, Y: 60} // at the chest
		torso := mask.New(200, 220)
		torso.FillRect(image.Rect(70, 0, 130, 200)) // without the extended arm
		track.Silhouette = blob.Measure(torso.AppendRuns(nil))
		if merged := mergeKeypoints(&state.Parts{}, track, testBounds, false); merged[state.LeftHand].Found || merged[state.RightHand].Found != (facing > 0) {
			t.Errorf("facing %v: got hands %+v", facing, merged[state.LeftHand:state.LeftFoot])
		}
	}
}

func TestMergeKeypointsVerifiesSkinHands(t *testing.T) {
	atLeftWrist, onLeg := state.Part{Found: true, Center: geom.Point{X: 157, Y: 70}}, state.Part{Found: true, Center: geom.Point{X: 88, Y: 170}}
	merged := mergeKeypoints(&state.Parts{state.LeftHand: onLeg, state.RightHand: atLeftWrist}, newTrack(1), testBounds, false)
	if merged[state.LeftHand] != atLeftWrist || merged[state.RightHand].Center.Dist(geom.Point{X: 75, Y: 107}) > 1 {
		t.Errorf("got hands %+v", merged[state.LeftHand:state.LeftFoot])
	}
}
