package camera

import (
	"encoding/json"
	"image"
	"slices"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

// Seconds of video.
const (
	minViewInterval = 0.075 // the minimum between two views: about a dozen a second
	replayBefore    = 8
	replayAfter     = 4
)

// Replay holds the views before and after a fall.
type Replay struct {
	at      float64
	views   []*View
	outline *image.Gray
	zones   []Zone
}

// JSON encodes the replay as the API gives it. It is slow with pixels, so it must not run on the analysis goroutine.
func (r *Replay) JSON() ([]byte, error) {
	type frame struct {
		*View
		Picture []byte `json:"picture,omitempty"`
	}
	frames := make([]frame, len(r.views))
	for i, v := range r.views {
		frames[i] = frame{v, v.JPEG()}
	}
	outline, err := EncodeOutline(r.outline)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"version": 1, "at": r.at, "frames": frames, "outline": outline, "zones": r.zones})
}

// recorder keeps the latest views, and extracts replays from them.
type recorder struct {
	camera      *Camera
	save        func(event int64, r *Replay)
	views       []*View
	pending     []pendingReplay
	snapshotter snapshotter
}

// pendingReplay waits for the frames after its event.
type pendingReplay struct {
	event int64
	at    float64
}

// add returns the frame's view, or nil if the last is recent enough.
func (r *recorder) add(frame video.Frame, result *stance.Result, people []Person) *View {
	if n := len(r.views); n > 0 && frame.Time-r.views[n-1].Time < minViewInterval {
		return nil
	}
	for len(r.pending) > 0 && frame.Time > r.pending[0].at+replayAfter {
		r.saveReplay(r.pending[0])
		r.pending = r.pending[1:]
	}
	for len(r.views) > 0 && r.views[0].Time < frame.Time-replayBefore-replayAfter {
		r.views[0], r.views = nil, r.views[1:]
	}
	view := newView(r.camera, frame, result, people)
	if r.camera.config.Pixels {
		view.encodeJPEG = r.snapshotter.takeSnapshot(frame, result.Size)
	}
	r.views = append(r.views, view)
	return view
}

// startReplays starts the replays of events that happened in the frame just added.
func (r *recorder) startReplays(events []int64) {
	for _, id := range events {
		c := pendingReplay{id, r.views[len(r.views)-1].Time}
		r.saveReplay(c)
		r.pending = append(r.pending, c)
	}
}

// flush saves the pending replays with the frames recorded so far.
func (r *recorder) flush() {
	for _, c := range r.pending {
		r.saveReplay(c)
	}
	r.pending = nil
}

func (r *recorder) saveReplay(c pendingReplay) {
	first := slices.IndexFunc(r.views, func(v *View) bool { return v.Time >= c.at-replayBefore })
	r.save(c.event, &Replay{c.at, slices.Clone(r.views[first:]), r.camera.Outline(), r.camera.Status().Zones})
}
