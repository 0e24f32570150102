package pipeline

import (
	"github.com/stance/stance/internal/pipeline/classify/fall"
	"github.com/stance/stance/internal/pipeline/classify/orientation"
	"github.com/stance/stance/internal/pipeline/classify/posture"
	"github.com/stance/stance/internal/pipeline/classify/scene"
	"github.com/stance/stance/internal/pipeline/classify/surface"
	"github.com/stance/stance/internal/pipeline/classify/temporal"
)

// classifiers are the stages from tracks to postures and alerts, which the close-up view does not run.
type classifiers struct {
	scene       scene.Monitor
	temporal    temporal.Classifier
	postures    posture.Classifier
	surfaces    surface.Estimator
	falls       fall.Detector
	orientation orientation.Detector
}

func newClassifiers() classifiers {
	return classifiers{
		scene:       scene.Monitor{Params: scene.DefaultParams()},
		temporal:    temporal.Classifier{Params: temporal.DefaultParams()},
		postures:    posture.Classifier{Params: posture.DefaultParams()},
		surfaces:    surface.Estimator{Params: surface.DefaultParams()},
		falls:       fall.Detector{Params: fall.DefaultParams()},
		orientation: orientation.Detector{Params: orientation.DefaultParams()},
	}
}

// classify adds the postures, the alerts and their events to out, which holds the outputs of the earlier stages.
func (p *Pipeline) classify(out *Output) {
	frame, tracks, bodies := out.Frame, out.Tracks, out.Bodies
	p.applyScene(p.scene.Update(frame), frame.Size().Y)
	estimates := p.temporal.Classify(frame, tracks)
	postures, postureEvents := p.postures.Classify(frame, tracks, bodies, estimates)
	supports := p.surfaces.Estimate(frame, tracks, bodies, estimates, postures)
	alerts, alertEvents := p.falls.Detect(&fall.Input{
		Frame: frame, Masks: out.Masks, Tracks: tracks, Bodies: bodies, Estimates: estimates, Postures: postures, Supports: supports,
	})
	out.Postures, out.Alerts, out.CameraLooksRotated = postures, alerts, p.orientation.Update(frame, tracks)
	out.Events = append(append(out.Events, postureEvents...), alertEvents...)
}
