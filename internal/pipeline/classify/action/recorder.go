package action

import (
	"slices"

	"github.com/stance/stance/internal/pipeline/state"
)

// Recorder collects the features of the largest person in each frame, for training.
type Recorder struct {
	Mirrored bool

	silhouette, keypoints recording
	states                state.PerTrack[extractors]
}

// recording holds one kind of features. frames is parallel to times, which rise.
type recording struct {
	frames []Vector
	times  []float64
}

// Record appends the features of the largest person, if there is one.
func (r *Recorder) Record(frame *state.Frame, tracks *state.Tracks, bodies []state.Body) {
	r.states.RemoveEnded(tracks)
	if len(tracks.People) == 0 {
		return
	}
	largest := slices.MaxFunc(tracks.People, func(a, b *state.Track) int { return a.Silhouette.Area - b.Silhouette.Area })
	for i, track := range tracks.People {
		var v Vector
		e := r.states.Get(track.ID)
		if e.silhouette.extractFromSilhouette(&v, frame, track, &bodies[i].SilhouetteParts, r.Mirrored) && track == largest {
			r.silhouette.add(v, frame.Time)
		}
		if track.HasKeypoints {
			if e.keypoints.extractFromKeypoints(&v, frame.Time, track, r.Mirrored); track == largest {
				r.keypoints.add(v, frame.Time)
			}
		}
	}
}

// ExtractClip returns an unlabeled clip of the frames with start <= time < end.
func (r *Recorder) ExtractClip(start, end float64) Clip {
	return Clip{Frames: r.silhouette.slice(start, end), KeypointFrames: r.keypoints.slice(start, end)}
}

func (r *recording) add(v Vector, time float64) {
	r.frames, r.times = append(r.frames, v), append(r.times, time)
}

func (r *recording) slice(start, end float64) []Vector {
	from, _ := slices.BinarySearch(r.times, start)
	to, _ := slices.BinarySearch(r.times, end)
	return r.frames[from:max(from, to)]
}
