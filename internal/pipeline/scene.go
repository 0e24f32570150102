package pipeline

import "github.com/stance/stance/internal/pipeline/classify/scene"

// SaveScene returns a snapshot of the learned surfaces and perspective.
func (p *Pipeline) SaveScene() ([]byte, error) {
	model := scene.Model{Surfaces: p.surfaces.Map}
	if out := &p.output; out.Frame != nil {
		model.Perspective = out.Tracks.Perspective
		model.Perspective.Base /= float64(out.Frame.Size().Y)
	}
	return p.scene.Save(&model)
}

// RestoreScene takes the result of SaveScene.
func (p *Pipeline) RestoreScene(snapshot []byte) error { return p.scene.Restore(snapshot) }

// applyScene replaces the learned surfaces and perspective, unless model is nil.
func (p *Pipeline) applyScene(model *scene.Model, imageHeight int) {
	if model == nil {
		return
	}
	p.surfaces.Map = model.Surfaces
	perspective := model.Perspective
	perspective.Base *= float64(imageHeight)
	p.tracker.SetPerspective(perspective, float64(imageHeight))
}

// CameraLooksRotated is the latest output of the orientation stage.
func (p *Pipeline) CameraLooksRotated() bool { return p.output.CameraLooksRotated }
