package stance

// SaveScene returns what the analyzer has learned about the view: where the floor and the furniture are, and the
// perspective. The snapshot is about 5 kB of versioned JSON, and holds no image.
func (a *Analyzer) SaveScene() ([]byte, error) { return a.pipeline.SaveScene() }

// RestoreScene takes a snapshot from SaveScene, typically before the first frame after a restart, so that someone who is
// asleep in bed is not taken for someone on the floor. The snapshot applies once a frame shows the same view, and is
// discarded if the view has changed. After an error the analyzer is unchanged.
func (a *Analyzer) RestoreScene(snapshot []byte) error { return a.pipeline.RestoreScene(snapshot) }

// CameraLooksRotated reports whether the people who have walked by were consistently sideways, as they are for a camera
// on its side. Postures and alerts are then wrong until the frames are rotated upright.
func (a *Analyzer) CameraLooksRotated() bool { return a.pipeline.CameraLooksRotated() }
