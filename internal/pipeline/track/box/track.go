package box

import (
	"image"
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
	"github.com/stance/stance/internal/pipeline/track/kalman"
	"github.com/stance/stance/internal/pipeline/track/lifecycle"
	"github.com/stance/stance/internal/pipeline/track/skeleton"
)

// track is the state of one person, or of a candidate.
type track struct {
	lifecycle.Entry
	filter     kalman.Filter
	appearance appearance
	pose       skeleton.Propagator
	evidence   evidence
	face       geom.Box // empty unless it is being pursued

	// poseAge is the time in motion since the last detection. A person cannot leave without motion.
	poseAge float64
	// detectedBox and detectedVelocity are the filter's estimates at that detection.
	detectedBox      geom.Box
	detectedVelocity geom.Point
	// heightAlone is the box's height when it last overlapped nobody.
	heightAlone float64
	// usualSize is the width and height when unoccluded, with the feet on row usualFootY. bulk is area over height squared.
	usualSize        geom.Point
	usualFootY, bulk float64
	// The time, foot position and velocity of the last unambiguous observation.
	fixAt                float64
	fixFoot, fixVelocity geom.Point

	// From Feedback.
	posture     state.Posture
	hasAlert    bool
	onFurniture bool
	foundFace   geom.Box

	runs       []mask.Run // the memory of Silhouette
	completion completion

	// For this frame only.
	predicted      geom.Box
	mainComponent  *component
	region         *region
	detected       bool
	inCrowd        bool            // an established person who overlaps another
	claim          image.Rectangle // where the region's pixels are this track's
	motionFraction float64
}

// maxObservationTime is the longest time, in seconds, that one frame or detection stands for.
const maxObservationTime = 0.25

// typicalBulk is an upright person's area over height squared.
const typicalBulk = 0.22

func (t *track) initialize(s *step, box geom.Box) {
	*t = track{
		Entry: t.Entry, runs: t.runs[:0], completion: completion{runs: t.completion.runs[:0]},
		filter:   kalman.New(box, s.params.SilhouetteNoise*box.LongSide(), &s.params.Kalman),
		evidence: evidence{origin: box, startedInside: !s.isAtBorder(box)},
		poseAge:  math.Inf(1), predicted: box,
		usualSize: geom.Point{X: box.Width(), Y: box.Height()}, usualFootY: box.Bottom, bulk: typicalBulk,
		fixAt: s.frame.Time, fixFoot: box.Foot(), heightAlone: box.Height(),
	}
	t.Box, t.InferredAt, t.Activity = box, math.Inf(-1), 1
	t.appearance.sample(s, box)
}

func (t *track) size() float64 { return t.predicted.LongSide() }

// hasFreshPose reports whether the last detection still describes the person better than the foreground does.
func (t *track) hasFreshPose(s *step) bool { return t.poseAge < s.params.PoseLifetime }

func (t *track) expirePose() { t.poseAge = math.Inf(1) }

// hiddenTime is how long the track had gone unseen before this frame, or 0 once it is seen in this one.
func (t *track) hiddenTime(s *step) float64 {
	return max(s.frame.Time-s.frame.DeltaTime-t.SeenAt-1e-6, 0)
}

// isInView is false for someone who has been hidden too long to say where they are.
func (t *track) isInView(s *step) bool {
	return s.frame.Time-t.SeenAt <= s.params.CoastTime+1e-6 || t.isImmobile(s)
}

// isImmobile reports whether a person who no longer shows is most likely still there.
func (t *track) isImmobile(s *step) bool {
	hidden := t.hiddenTime(s)
	return t.hasAlert || t.Confirmed() && (t.posture == state.Lying && hidden < s.params.LyingTimeout || t.onFurniture && hidden < s.params.RestTimeout)
}

func (t *track) isLeaving(s *step) bool {
	return t.SeenAt < s.frame.Time && s.isAtBorder(t.Box) && !t.hasAlert
}

func (t *track) isReported(s *step) bool {
	return t.isInView(s) && !t.isLeaving(s) && t.Box.Rect().Overlaps(s.frame.Image.Rect)
}

// predict advances the track to the current frame. feedback is nil if it was not reported in the previous one.
func (t *track) predict(s *step, feedback *state.PersonFeedback) {
	if feedback != nil {
		t.posture, t.hasAlert, t.foundFace = feedback.Posture, feedback.Alert.Active(), feedback.Face
		t.onFurniture = feedback.Alert.Surface == state.Furniture
	}
	t.region, t.detected = nil, false
	if s.masks.Dark {
		t.SeenAt += s.frame.DeltaTime
	}
	if shift := s.masks.CameraShift; shift != (image.Point{}) {
		displacement := geom.Point{X: float64(shift.X), Y: float64(shift.Y)}
		t.filter.Reset(kalman.Body, t.filter.Box().Translate(displacement), s.params.SilhouetteNoise*t.size())
		t.pose.Translate(displacement)
	}
	t.measureMotion(s)
	hidden, dt := t.hiddenTime(s), min(s.frame.DeltaTime, s.params.CoastTime)
	if hidden > s.params.CoastTime || hidden > 0 && t.isImmobile(s) || t.hasFreshPose(s) && t.motionFraction == 0 {
		t.filter.SetVelocity(geom.Point{})
	}
	if hidden <= 2*s.params.CoastTime {
		t.filter.Predict(dt, &s.params.Kalman)
	}
	if t.hasFreshPose(s) {
		t.propagatePose(s, dt)
	}
	t.predicted = t.filter.Box()
	if t.Confirmed() && !t.hasFreshPose(s) {
		t.pursueFace(s)
	}
}

// measureMotion updates motionFraction, Activity and poseAge. It ignores noise, and motion that is a change of light.
func (t *track) measureMotion(s *step) {
	const noiseFraction, walkingFraction = 0.004, 0.06 // of the box
	const motionInterval = 0.04                        // seconds; at a higher frame rate, the same motion shows in several frames
	t.motionFraction = 0
	if s.frame.Skipped || s.masks.Dark || !s.hasDetector {
		return
	}
	fraction := float64(s.masks.Motion.CountInRect(t.Box.Rect())) / max(t.Box.Area(), 1)
	if fraction < noiseFraction {
		return
	}
	t.motionFraction = fraction
	t.Activity += fraction * min(s.frame.DeltaTime/motionInterval, 1)
	if !s.masks.IlluminationChanging && !s.masks.BackgroundReset && !s.frame.Corrupt {
		t.poseAge += min(s.frame.DeltaTime, maxObservationTime) * min(fraction/walkingFraction, 1)
	}
}

// propagatePose moves the keypoints by block matching, and measures the box by them.
func (t *track) propagatePose(s *step, dt float64) {
	if t.motionFraction == 0 || t.pose.Propagate(s.frame.Image, t.filter.Velocity().Mul(dt), dt, &s.params.Skeleton) {
		t.filter.Update(kalman.Body, t.pose.Box, s.params.FlowNoise*t.size())
	}
}

// publish fills the fields of state.Track that follow from the track's state.
func (t *track) publish(s *step) {
	const scoreHalfLife = 1 // seconds in motion
	t.Velocity, t.Score = t.filter.Velocity(), t.evidence.confidence(&s.params.Evidence)
	if !t.HasKeypoints {
		return
	}
	if !t.hasFreshPose(s) {
		t.pose.FitTo(t.Box)
		if t.motionFraction > 0 {
			t.pose.ScaleScores(math.Exp2(-s.frame.DeltaTime / scoreHalfLife))
		}
	}
	t.Keypoints = t.pose.Keypoints
}

// usualBoxAt is the person's unoccluded box with its feet at a point, scaled by the perspective.
func (t *track) usualBoxAt(s *step, foot geom.Point) geom.Box {
	scale := 1.0
	if before := expectedHeight(s.perspective, t.usualFootY); before > 0 {
		scale = min(max(expectedHeight(s.perspective, foot.Y)/before, 0.5), 2)
	}
	halfWidth := max(t.usualSize.X, s.params.MinAspect*t.usualSize.Y) * scale / 2
	return geom.Box{Left: foot.X - halfWidth, Right: foot.X + halfWidth, Top: foot.Y - t.usualSize.Y*scale, Bottom: foot.Y}
}

// recordFix moves the usual size towards box, an unambiguous observation. In a young track it is a plain mean.
func (t *track) recordFix(s *step, box geom.Box) (alpha float64) {
	const timeConstant = 0.4 // seconds
	elapsed := min(s.frame.Time-t.fixAt, maxObservationTime)
	alpha = max(1-math.Exp(-elapsed/timeConstant), t.averagingWeight(s, elapsed))
	t.usualSize = t.usualSize.Add(geom.Point{X: box.Width(), Y: box.Height()}.Sub(t.usualSize).Mul(alpha))
	t.usualFootY += (box.Bottom - t.usualFootY) * alpha
	t.fixAt, t.fixFoot, t.fixVelocity = s.frame.Time, box.Foot(), t.filter.Velocity()
	return alpha
}

// averagingWeight is the weight of the latest elapsed seconds in a mean over the track's life.
func (t *track) averagingWeight(s *step, elapsed float64) float64 {
	if age := s.frame.Time - t.CreatedAt; age > 0 {
		return elapsed / (age + elapsed)
	}
	return 1
}
