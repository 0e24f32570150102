package stance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/stance/stance/internal/pipeline/classify/action"
	"github.com/stance/stance/video"
)

// PoseModel is a trained set of poses, from [TrainPoses] or [ReadPoseModel]. Analyzers may share one.
type PoseModel struct{ model action.Model }

// ReadPoseModel reads what [PoseModel.Write] has written.
func ReadPoseModel(r io.Reader) (*PoseModel, error) {
	m, err := action.Read(r)
	if err != nil {
		return nil, err
	}
	return &PoseModel{*m}, nil
}

// Write stores the model, with its format's version and a checksum.
func (m *PoseModel) Write(w io.Writer) error { return m.model.Write(w) }

// Labels returns the names of the poses, sorted.
func (m *PoseModel) Labels() []string { return slices.Clone(m.model.Labels) }

// Method says how the model was trained.
func (m *PoseModel) Method() PoseMethod { return methodOf(m.model.PreferredMethod()) }

// NeedsDepth reports whether every clip that it learned from had depth. Then it works only with depth.
func (m *PoseModel) NeedsDepth() bool { return m.model.Depth }

// UsesKeypoints reports whether the model classifies people by their skeletons when the detector is available.
func (m *PoseModel) UsesKeypoints() bool { return m.model.Keypoints != nil }

func (m *PoseModel) validateView(view View) error {
	switch {
	case len(m.model.Labels) == 0:
		return errors.New("the pose model is empty: get one from TrainPoses or ReadPoseModel")
	case m.model.Closeup && view != Closeup:
		return fmt.Errorf("the pose model was trained for the %s view", Closeup)
	case !m.model.Closeup && view == Closeup:
		return fmt.Errorf("the pose model was trained for the %s view", Scene)
	}
	return nil
}

// PoseSpan is an interval of a video in which the largest person shows a pose.
type PoseSpan struct {
	Label string
	// Start and End are seconds since the first frame. An End of 0 is the video's end.
	Start, End float64
}

// PoseClip holds the features of one span.
type PoseClip struct{ clip action.Clip }

// Frames is the number of frames in which someone was seen.
func (c PoseClip) Frames() int { return len(c.clip.Frames) }

// ReadPoseClips analyzes a video, such as a [video.Source], as far as the spans reach, and returns a clip for each.
func ReadPoseClips(source interface{ Read() (video.Frame, error) }, options Options, spans ...PoseSpan) ([]PoseClip, error) {
	options.Poses = nil
	a, err := New(options)
	if err != nil {
		return nil, err
	}
	a.pipeline.RequireSilhouetteParts()
	recorder := &action.Recorder{Mirrored: options.Mirrored}
	last := 0.0
	for _, span := range spans {
		last = max(last, cmp.Or(span.End, math.Inf(1)))
	}
	for now := 0.0; now < last; {
		frame, err := source.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		output, err := a.process(frame)
		if err != nil {
			return nil, err
		}
		recorder.Record(output.Frame, output.Tracks, output.Bodies)
		now = output.Frame.Time
	}
	clips := make([]PoseClip, len(spans))
	for i, span := range spans {
		clip := recorder.ExtractClip(span.Start, cmp.Or(span.End, math.Inf(1)))
		clip.Label, clip.Depth, clip.Closeup = span.Label, a.hasDepth(), options.View == Closeup
		clips[i].clip = clip
	}
	return clips, nil
}

// PoseMethod is a classifier and its feature set.
type PoseMethod struct {
	// Classifier is "c4.5", "bayes", or nearest neighbors by "euclidean", "manhattan" or "chebyshev" distance.
	Classifier string
	// Features is "grid", "shape" or "motion". Each includes the one before.
	Features string
}

// Check validates the fields that are not empty.
func (m PoseMethod) Check() error { return m.internal().Check() }

func (m PoseMethod) internal() action.Method {
	return action.Method{Classifier: action.Classifier(m.Classifier), Features: action.Features(m.Features)}
}

func methodOf(m action.Method) PoseMethod {
	return PoseMethod{string(m.Classifier), string(m.Features)}
}

// PoseTrial is the result of a method on held-out clips.
type PoseTrial struct {
	PoseMethod
	// Confusion[i][j] counts the clips of label i whose most frequent pose was label j. Its last column is for no pose.
	Confusion [][]int
	// Clips were tested, and Right of them had their own label as their most frequent pose.
	Clips, Right int
	// Purity is the correct fraction of the frames that were given a pose, averaged over the clips.
	Purity float64
	// Accuracy is the correct fraction of all frames, and Unnamed the fraction without a pose, averaged likewise.
	Accuracy, Unnamed float64
}

// TrainPoses cross-validates the methods by clip, and returns the best one trained on all clips.
// The fields of constraint that are set narrow the choice. There are no trials unless some pose has two clips.
func TrainPoses(ctx context.Context, clips []PoseClip, constraint PoseMethod) (*PoseModel, []PoseTrial, error) {
	samples := make([]action.Clip, len(clips))
	for i, c := range clips {
		samples[i] = c.clip
	}
	model, tried, err := action.Train(ctx, samples, constraint.internal())
	if err != nil {
		return nil, nil, err
	}
	var trials []PoseTrial
	for _, t := range tried {
		trials = append(trials, PoseTrial{methodOf(t.Method), t.Confusion, t.Clips, t.Right, t.Purity, t.Accuracy, t.Unnamed})
	}
	return &PoseModel{*model}, trials, nil
}
