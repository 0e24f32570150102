package camera

import "log/slog"

// sceneInterval is the video time between two snapshots of what the analysis has learned, in seconds.
const sceneInterval = 10

// Scene returns the latest snapshot from stance.Analyzer.SaveScene, or nil. The caller must not modify it.
func (c *Camera) Scene() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.scene
}

// SetScene sets the snapshot that the camera's next analyzer starts from.
func (c *Camera) SetScene(snapshot []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scene = snapshot
}

// restoreScene passes the snapshot to a new analyzer.
func (p *processor) restoreScene() {
	if snapshot := p.camera.Scene(); snapshot != nil && p.analyzer != nil {
		if err := p.analyzer.RestoreScene(snapshot); err != nil {
			p.camera.log(slog.LevelWarn, "the floor and furniture are learned again", "reason", err)
		}
	}
}

// saveScene replaces the camera's snapshot with the analyzer's.
func (p *processor) saveScene() {
	if p.analyzer == nil {
		return
	}
	p.sceneSavedAt = p.lastTime
	if snapshot, err := p.analyzer.SaveScene(); err != nil {
		p.camera.log(slog.LevelWarn, "the floor and furniture are not saved", "reason", err)
	} else {
		p.camera.SetScene(snapshot)
	}
}

// publishScene saves the scene periodically, and publishes a change of Status.LooksRotated.
func (p *processor) publishScene() {
	if p.lastTime-p.sceneSavedAt >= sceneInterval {
		p.saveScene()
	}
	if looksRotated := p.analyzer.CameraLooksRotated(); looksRotated != p.camera.Status().LooksRotated {
		p.camera.updateStatus(func(s *Status) { s.LooksRotated = looksRotated })
		p.camera.hooks.Changed.Send()
		if looksRotated {
			p.camera.log(slog.LevelWarn, "camera looks rotated: set its rotate key to 90 or 270")
		}
	}
}
