package action

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/state"
)

// newSkeleton returns a person of the given height in pixels, rotated by tilt radians, with noise on each joint.
func newSkeleton(random *rand.Rand, origin geom.Point, height, tilt float64) (k state.Keypoints) {
	sin, cos := math.Sincos(tilt)
	head := geom.Point{X: 0.04, Y: -0.26}
	for i := range k {
		p := [...]geom.Point{{Y: -0.25}, head, head, innerJoints[0].rest, innerJoints[1].rest, wrists.rest, innerJoints[2].rest, innerJoints[3].rest, ankles.rest}[(i+1)/2]
		p = geom.Point{X: p.X*float64(i%2*2-1) + 0.01*random.NormFloat64(), Y: p.Y + 0.01*random.NormFloat64()}
		k[i] = state.Keypoint{Point: origin.Add(geom.Point{X: p.X*cos - p.Y*sin, Y: p.X*sin + p.Y*cos}.Mul(height)), Score: 0.8}
	}
	return k
}

func TestKeypointModelIsInvariantToPositionAndSize(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	extract := func(origin geom.Point, height, tilt float64) (v Vector) {
		new(featureExtractor).extractFromKeypoints(&v, 0, &state.Track{Keypoints: newSkeleton(random, origin, height, tilt)}, false)
		return v
	}
	tilts := map[string]float64{"upright": 0, "tilted": 0.6}
	clips := clipsWithLabels(random, "upright", "tilted")
	for i := range clips {
		for range 20 {
			clips[i].KeypointFrames = append(clips[i].KeypointFrames, extract(geom.Point{X: 50, Y: 50}, 80, tilts[clips[i].Label]))
		}
	}
	m, _ := mustTrain(t, clips, Method{})
	m = roundTrip(t, m)
	for expected, tilt := range tilts {
		if actual := m.Keypoints.labelOf(extract(geom.Point{X: 400, Y: 170}, 300, tilt)); actual != expected {
			t.Errorf("%q is classified as %q", expected, actual)
		}
	}
	if actual := m.Keypoints.labelOf(extract(geom.Point{}, 100, -1.5)); actual != "" {
		t.Errorf("a pose that was not trained is classified as %q", actual)
	}
}

func clipsWithLabels(random *rand.Rand, first, second string) []Clip {
	return newClips(random, map[string]int{first: 0, second: 1})
}

func TestReadAcceptsVersion1(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	m, _ := mustTrain(t, clipsWithLabels(random, "a", "b"), Method{Euclidean, Shape})
	file := string(encodeModel(t, m))
	if !strings.Contains(file, `"Neighbours":`) || strings.Contains(file, "Keypoints") {
		t.Fatalf("a model without keypoints must have the keys of version 1, got %.200s", file)
	}
	m, err := Read(strings.NewReader(strings.Replace(file, "poses 2", "poses 1", 1)))
	if err != nil || m.labelOf(newFrame(random, 1)) != "b" {
		t.Errorf("got error %v, or a wrong label", err)
	}
}
