package action

import (
	"context"
	"fmt"
	"slices"
)

// Classifiers and AllFeatures list the choices. Of those that do equally well, the first is kept.
var (
	Classifiers = []Classifier{Euclidean, Manhattan, Chebyshev, Bayes, Tree}
	AllFeatures = []Features{Motion, Shape, Grid}
	// keypointClassifiers has Bayes first, which generalized best to other rooms: it weights each joint by its variance.
	keypointClassifiers = []Classifier{Bayes, Euclidean, Manhattan, Chebyshev, Tree}
)

const (
	maxLabels = 100
	folds     = 5
	// framesTested is the maximum number of a clip's frames on which a method is evaluated.
	framesTested = 100
)

// Clip is the frames of one person in one pose.
type Clip struct {
	Label string
	// Frames has the silhouette features. KeypointFrames is empty without keypoints.
	Frames, KeypointFrames []Vector
	Depth, Closeup         bool
}

// Trial is the result of a method on held-out clips.
type Trial struct {
	Method
	// Confusion[i][j] counts the clips of label i whose most frequent pose was label j. Its last column is for no pose.
	Confusion [][]int
	// Clips were tested, and Right of them had their own label as their most frequent pose.
	Clips, Right int
	// Purity is the correct fraction of the frames that were given a pose, averaged over the clips.
	Purity float64
	// Accuracy is the correct fraction of all frames, and Unnamed the fraction without a pose, averaged likewise.
	Accuracy, Unnamed float64
}

// Check validates the fields of m that are not empty.
func (m Method) Check() error {
	if m.Classifier != "" && !slices.Contains(Classifiers, m.Classifier) {
		return fmt.Errorf("classifier %q: use one of %v", m.Classifier, Classifiers)
	}
	if m.Features != "" && !slices.Contains(AllFeatures, m.Features) {
		return fmt.Errorf("features %q: use one of %v", m.Features, AllFeatures)
	}
	return nil
}

// Train cross-validates the methods, and returns the best one trained on all clips. The fields of constraint
// that are set restrict the choice. There are no trials unless some pose has two clips.
// If every label has clips with keypoints, it also trains Model.Keypoints, and returns the trials of that.
func Train(ctx context.Context, clips []Clip, constraint Method) (*Model, []Trial, error) {
	m, trials, err := selectAndFit(ctx, clips, false, constraint)
	if err != nil {
		return nil, nil, err
	}
	var keypointClips []Clip
	labels := map[string]bool{}
	for _, clip := range clips {
		if clip.Frames = clip.KeypointFrames; len(clip.Frames) > 0 {
			keypointClips, labels[clip.Label] = append(keypointClips, clip), true
		}
	}
	if len(labels) == len(m.Labels) {
		if m.Keypoints, trials, err = selectAndFit(ctx, keypointClips, true, constraint); err != nil {
			return nil, nil, err
		}
	}
	return m, trials, nil
}

// selectAndFit trains on the Frames of clips.
func selectAndFit(ctx context.Context, clips []Clip, fromKeypoints bool, constraint Method) (*Model, []Trial, error) {
	m, err := newUntrainedModel(clips)
	if err != nil {
		return nil, nil, err
	}
	if err := constraint.Check(); err != nil {
		return nil, nil, err
	}
	classifiers := Classifiers
	if m.fromKeypoints = fromKeypoints; fromKeypoints {
		classifiers = keypointClassifiers
	}
	var trials []Trial
	for _, m.Features = range filterChoices(AllFeatures, constraint.Features) {
		trials = append(trials, crossValidate(ctx, clips, m, filterChoices(classifiers, constraint.Classifier))...)
	}
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	best := trials[0]
	for _, t := range trials {
		if t.selectionScore() > best.selectionScore()+params.MinScoreGain {
			best = t
		}
	}
	if best.Clips == 0 {
		trials = nil
	}
	m.Features = best.Features
	return m.fit(buildDataset(clips, &m), best.Classifier), trials, nil
}

// selectionScore favors Shape for static poses, which are labeled in most frames, because Shape responds at once
// and Motion only after a delay.
func (t *Trial) selectionScore() float64 {
	const minNamedFraction = 0.75
	score := float64((t.Purity + float64(t.Right)/float64(max(t.Clips, 1))) / 2)
	if t.Features == Shape && (1-t.Unnamed >= minNamedFraction || t.Clips == 0) {
		return score + 2*params.MinScoreGain
	}
	return score
}

func filterChoices[T ~string](all []T, selected T) []T {
	if selected == "" {
		return all
	}
	return []T{selected}
}

// newUntrainedModel validates the clips, and returns a model with their labels and view.
func newUntrainedModel(clips []Clip) (Model, error) {
	m := Model{Depth: true}
	for _, c := range clips {
		m.Labels, m.Depth, m.Closeup = append(m.Labels, c.Label), m.Depth && c.Depth, c.Closeup
		if c.Label == "" || len(c.Frames) == 0 {
			return m, fmt.Errorf("a clip of %q has no label, or nobody in it", c.Label)
		}
		if c.Closeup != clips[0].Closeup {
			return m, fmt.Errorf("the clips of %q and %q are of different views", clips[0].Label, c.Label)
		}
	}
	slices.Sort(m.Labels)
	m.Labels = slices.Compact(m.Labels)
	return m, CheckCounts(len(m.Labels), len(clips))
}

// CheckCounts validates the numbers of labels and clips.
func CheckCounts(labels, clips int) error {
	if labels < 2 || labels > maxLabels {
		return fmt.Errorf("training needs from 2 to %d different labels, and has %d", maxLabels, labels)
	}
	if clips > maxSamples {
		return fmt.Errorf("training takes at most %d clips, and has %d", maxSamples, clips)
	}
	return nil
}

// crossValidate holds out every fifth clip of each pose in turn. A pose's only clip is never held out.
func crossValidate(ctx context.Context, clips []Clip, m Model, classifiers []Classifier) []Trial {
	trials := make([]Trial, len(classifiers))
	for i, c := range classifiers {
		trials[i].Method = Method{c, m.Features}
		for range m.Labels {
			trials[i].Confusion = append(trials[i].Confusion, make([]int, len(m.Labels)+1))
		}
	}
	for fold := 0; fold < folds && ctx.Err() == nil; fold++ {
		training, validation := splitFold(clips, fold)
		if len(validation) == 0 {
			break
		}
		set := buildDataset(training, &m)
		for i := range trials {
			model := m.fit(set, trials[i].Classifier)
			for _, clip := range validation {
				trials[i].evaluate(model, clip)
			}
		}
	}
	return trials
}

func splitFold(clips []Clip, fold int) (training, validation []Clip) {
	total, seen := map[string]int{}, map[string]int{}
	for _, c := range clips {
		total[c.Label]++
	}
	for _, c := range clips {
		if total[c.Label] > 1 && seen[c.Label]%folds == fold {
			validation = append(validation, c)
		} else {
			training = append(training, c)
		}
		seen[c.Label]++
	}
	return training, validation
}

func (t *Trial) evaluate(m *Model, clip Clip) {
	noPose, truth := len(m.Labels), slices.Index(m.Labels, clip.Label)
	votes, frames := make([]int, noPose+1), subsample(clip.Frames, framesTested)
	for _, v := range frames {
		votes[m.classify(v)]++
	}
	labeledCount, prediction := len(frames)-votes[noPose], noPose
	if labeledCount > 0 {
		prediction = slices.Index(votes, slices.Max(votes[:noPose]))
	}
	t.Confusion[truth][prediction]++
	if t.Clips++; prediction == truth {
		t.Right++
	}
	t.Unnamed += (float64(votes[noPose])/float64(len(frames)) - t.Unnamed) / float64(t.Clips)
	t.Accuracy += (float64(votes[truth])/float64(len(frames)) - t.Accuracy) / float64(t.Clips)
	t.Purity += (float64(votes[truth])/float64(max(labeledCount, 1)) - t.Purity) / float64(t.Clips)
}
