package action

import (
	"slices"
)

// maxSamples bounds the time of training, and of a frame with nearest neighbors.
const maxSamples = 4000

// dataset holds the training samples. The last class is "no pose".
type dataset struct {
	vectors    []Vector
	classes    []byte
	clips      []int
	classCount int
}

// buildDataset subsamples each clip evenly, and relabels the frames that show no pose.
func buildDataset(clips []Clip, m *Model) *dataset {
	set := &dataset{classCount: len(m.Labels) + 1}
	for n, clip := range clips {
		class := byte(slices.Index(m.Labels, clip.Label))
		for _, v := range subsample(clip.Frames, maxSamples/len(clips)) {
			m.Features.maskVector(&v, m.Depth)
			set.vectors, set.classes, set.clips = append(set.vectors, v), append(set.classes, class), append(set.clips, n)
		}
	}
	// Keypoint outliers are mostly joint errors. As a class they have a wide variance, and would capture valid frames.
	set.relabelOutliers(m.Features.similarityRadius(), m.fromKeypoints)
	return set
}

// subsample returns at most n of the frames, evenly spaced.
func subsample(frames []Vector, n int) []Vector {
	if len(frames) <= n {
		return frames
	}
	subset := make([]Vector, n)
	for i := range subset {
		subset[i] = frames[(2*i+1)*len(frames)/(2*n)]
	}
	return subset
}
