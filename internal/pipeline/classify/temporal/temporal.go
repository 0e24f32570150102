// Package temporal estimates each person's posture, and whether they fell, from the sequence of their silhouettes and
// keypoints. It averages the logits of two recurrent networks, which fail in different conditions: one reads the
// silhouette in detail, and the other reads the keypoints and the silhouette's moments.
package temporal

import (
	_ "embed"
	"sync"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/nn"
	"github.com/stance/stance/internal/pipeline/classify/skeleton"
	"github.com/stance/stance/internal/pipeline/classify/temporal/recurrent"
	"github.com/stance/stance/internal/pipeline/state"
)

// Period is the nominal time between two steps of the networks, in seconds, at any frame rate.
const Period = 0.2

const silhouetteStateSize, keypointStateSize = 60, 56

// The architectures of the two networks. internal/cmd/trainposture writes their weights.
var (
	SilhouetteArchitecture = recurrent.Architecture{
		InputSize: len(SilhouetteInput{}), SkipSize: scalarFeatureCount, EmbeddingSize: 192, HiddenSize: 192,
		StateSize: silhouetteStateSize, OutputSize: OutputCount,
	}
	KeypointArchitecture = recurrent.Architecture{
		InputSize: len(KeypointInput{}), SkipSize: motionFeatureCount, EmbeddingSize: 160, HiddenSize: 128,
		StateSize: keypointStateSize, OutputSize: OutputCount,
	}

	//go:embed silhouette.bin
	silhouetteWeights []byte
	//go:embed keypoint.bin
	keypointWeights []byte

	silhouetteProgram = sync.OnceValue(func() *nn.Program { return mustCompile(SilhouetteArchitecture, silhouetteWeights) })
	keypointProgram   = sync.OnceValue(func() *nn.Program { return mustCompile(KeypointArchitecture, keypointWeights) })
)

func mustCompile(architecture recurrent.Architecture, data []byte) *nn.Program {
	weights, err := architecture.Decode(data)
	if err != nil {
		panic("temporal: run internal/cmd/trainposture: " + err.Error())
	}
	program, err := weights.Compile(nil)
	if err != nil {
		panic("temporal: " + err.Error())
	}
	return program
}

// Params holds the tunable values of the Classifier.
type Params struct {
	// KeypointWeight is the keypoint network's weight in the average of the logits, 0..1.
	KeypointWeight float64
	// PhaseTolerance is the fraction of Period by which a step may move to coincide with an inference.
	PhaseTolerance float64
	// A body whose top stays high above the row of the feet, as a fraction of its standing height, is on furniture unless it
	// fell away from a steep camera. From MinElevation to MaxElevation, up to ElevationPenalty is subtracted from the logits
	// of OnFloor and Fell. It applies as the mean keypoint score falls below ReliableScore, as it does for someone who is
	// half hidden in a dark armchair or sofa.
	MinElevation, MaxElevation, ElevationPenalty, ReliableScore float64
	// MaxStaticTime is the time without movement after which the networks pause, in seconds. Repeated images add no
	// evidence, but would make their state drift.
	MaxStaticTime float64
	// MaxCorruptGap is the longest time without a step while frames are corrupt, in seconds.
	// It keeps a permanently damaged stream from disabling the alerts.
	MaxCorruptGap float64
}

// DefaultParams returns the values that the pipeline uses.
func DefaultParams() Params {
	return Params{
		KeypointWeight: 0.65, PhaseTolerance: 0.25, MinElevation: 0.4, MaxElevation: 0.55, ElevationPenalty: 3.5, ReliableScore: 0.5,
		MaxStaticTime: 2, MaxCorruptGap: 4,
	}
}

// Classifier is the stage that runs the networks.
type Classifier struct {
	Params Params

	people                             state.PerTrack[personState]
	silhouetteSession, keypointSession *nn.Session
	silhouetteInput                    SilhouetteInput
	keypointInput                      KeypointInput
	output                             []state.TemporalEstimate
}

type personState struct {
	estimate                  state.TemporalEstimate
	started                   bool
	steppedAt                 float64
	uprightSteps, seatedSteps int
	standingBox               geom.Box // when the person last stood upright with their feet in view, unless they have since been clearly seated

	silhouetteEncoder SilhouetteEncoder
	keypointEncoder   KeypointEncoder
	silhouetteState   [silhouetteStateSize]float32
	keypointState     [keypointStateSize]float32
}

// Classify returns the latest estimate for each person.
func (c *Classifier) Classify(frame *state.Frame, tracks *state.Tracks) []state.TemporalEstimate {
	c.people.RemoveEnded(tracks)
	c.output = state.Resize(c.output, tracks)
	for i, track := range tracks.People {
		person := c.people.Get(track.ID)
		isDue := track.Silhouette.Area > 0 && c.isStepDue(frame, track, person)
		if isDue {
			c.step(frame, track, person)
		}
		c.output[i] = person.estimate
		c.output[i].Updated = isDue
	}
	return c.output
}

func (c *Classifier) isStepDue(frame *state.Frame, track *state.Track, person *personState) bool {
	elapsed := frame.Time - person.steppedAt + 1e-6
	rounded := elapsed + frame.DeltaTime/2 // selects the nearest frame
	switch {
	case !person.started:
		return true
	case frame.Corrupt:
		return elapsed >= c.Params.MaxCorruptGap
	case track.HasKeypoints && track.InferredAt == frame.Time:
		return elapsed >= Period*(1-c.Params.PhaseTolerance)
	case track.HasKeypoints && frame.Time-track.InferredAt > Period/2 && frame.Time-track.InferredAt < Period:
		return rounded >= Period*(1+c.Params.PhaseTolerance) // an inference is imminent
	}
	return rounded >= Period
}

func (c *Classifier) step(frame *state.Frame, track *state.Track, person *personState) {
	interval := Period
	if person.started {
		interval = frame.Time - person.steppedAt
	}
	person.started, person.steppedAt = true, frame.Time
	if !person.silhouetteEncoder.Encode(&c.silhouetteInput, &track.Silhouette, frame.Size(), interval, c.Params.MaxStaticTime) {
		return
	}
	if c.silhouetteSession == nil {
		c.silhouetteSession = silhouetteProgram().NewSession()
	}
	output := Output(recurrent.Step(c.silhouetteSession, person.silhouetteState[:], c.silhouetteInput[:]))
	if track.HasKeypoints {
		for i, value := range c.stepKeypointNetwork(frame, track, person) {
			output[i] += float32(c.Params.KeypointWeight) * (value - output[i])
		}
		penalty := c.computeElevationPenalty(track, person.standingBox)
		output[OnFloorOutput], output[FellOutput] = output[OnFloorOutput]-penalty, output[FellOutput]-penalty
	}
	person.estimate = output.Decode()
	person.updateStandingBox(frame, track)
}

func (p *personState) updateStandingBox(frame *state.Frame, track *state.Track) {
	const minSteps = 3 // a single step may be an error of the pose network
	if p.uprightSteps++; p.estimate.HeadHeight <= state.UprightHeadHeight {
		p.uprightSteps = 0
	}
	const minSeatedSteps, minSittingProbability = 5, 0.95
	if p.seatedSteps++; p.estimate.Postures[state.Sitting] < minSittingProbability || p.estimate.HeadHeight < state.SeatedHeadHeight {
		p.seatedSteps = 0
	}
	switch {
	case p.seatedSteps >= minSeatedSteps: // a later descent starts from the seat, and may be a slide to the floor
		p.standingBox = geom.Box{}
	case p.uprightSteps < minSteps:
	case !frame.IsAboveBottom(track.Box.Bottom):
		p.standingBox = geom.Box{}
	case skeleton.HasReliableAnkles(track):
		p.standingBox = track.Box
	}
}

func (c *Classifier) computeElevationPenalty(track *state.Track, standingBox geom.Box) float32 {
	if standingBox.Empty() {
		return 0
	}
	elevation := (standingBox.Bottom - track.Box.Top) / standingBox.Height()
	fraction := (elevation - c.Params.MinElevation) / (c.Params.MaxElevation - c.Params.MinElevation)
	if fraction = min(max(fraction, 0), 1); skeleton.IsCurrent(track) {
		const rampWidth = 0.1
		fraction *= min(max((c.Params.ReliableScore-skeleton.New(&track.Keypoints).MeanScore)/rampWidth, 0), 1)
	}
	return float32(c.Params.ElevationPenalty * fraction)
}

func (c *Classifier) stepKeypointNetwork(frame *state.Frame, track *state.Track, person *personState) []float32 {
	if c.keypointSession == nil {
		c.keypointSession = keypointProgram().NewSession()
	}
	var detection *state.Detection
	if skeleton.IsCurrent(track) {
		detection = &state.Detection{Score: track.DetectionScore, Keypoints: track.Keypoints}
	}
	person.keypointEncoder.Encode(&c.keypointInput, &c.silhouetteInput, &person.silhouetteEncoder.Outline, detection, frame.Size())
	return recurrent.Step(c.keypointSession, person.keypointState[:], c.keypointInput[:])
}
