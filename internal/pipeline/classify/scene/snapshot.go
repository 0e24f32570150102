package scene

import (
	"encoding/json"
	"fmt"

	"github.com/stance/stance/internal/pipeline/classify/surface"
	"github.com/stance/stance/internal/pipeline/state"
)

const snapshotVersion = 1

// Model is what the pipeline has learned about a view.
type Model struct {
	Surfaces surface.Map
	// Perspective is for an image of height 1.
	Perspective state.Perspective
}

// snapshot is a model and the view that it belongs to.
type snapshot struct {
	Model
	view fingerprint
}

// storedSnapshot is the stored form of a snapshot.
type storedSnapshot struct {
	Version     int    `json:"version"`
	Fingerprint []byte `json:"fingerprint"`
	Surfaces    []byte `json:"surfaces"`
	Perspective struct {
		Base       float64 `json:"base"`
		Slope      float64 `json:"slope"`
		Confidence float64 `json:"confidence"`
	} `json:"perspective"`
}

func (s *snapshot) encode() ([]byte, error) {
	stored := storedSnapshot{Version: snapshotVersion, Fingerprint: s.view[:]}
	for _, votes := range s.Surfaces {
		stored.Surfaces = append(stored.Surfaces, byte(votes))
	}
	p := &stored.Perspective
	p.Base, p.Slope, p.Confidence = s.Perspective.Base, s.Perspective.Slope, s.Perspective.Confidence
	return json.Marshal(stored)
}

func decodeSnapshot(data []byte) (*snapshot, error) {
	const maxCoefficient = 100 // far beyond any camera
	var stored storedSnapshot
	err := json.Unmarshal(data, &stored)
	s, p := new(snapshot), stored.Perspective
	switch {
	case stored.Version > snapshotVersion:
		return nil, fmt.Errorf("the scene snapshot has version %d, but this release reads version %d", stored.Version, snapshotVersion)
	case err != nil:
		return nil, fmt.Errorf("the scene snapshot is invalid: %w", err)
	case stored.Version != snapshotVersion || len(stored.Fingerprint) != len(s.view) || len(stored.Surfaces) != len(s.Surfaces):
		return nil, fmt.Errorf("the scene snapshot must have version %d, %d fingerprint cells and %d surface cells, got %d, %d and %d",
			snapshotVersion, len(s.view), len(s.Surfaces), stored.Version, len(stored.Fingerprint), len(stored.Surfaces))
	case p.Confidence < 0 || p.Confidence > 1 || max(p.Base, -p.Base, p.Slope, -p.Slope) > maxCoefficient:
		return nil, fmt.Errorf("the scene snapshot's perspective is out of range: %+v", p)
	}
	s.view, s.Perspective = fingerprint(stored.Fingerprint), state.Perspective{Base: p.Base, Slope: p.Slope, Confidence: p.Confidence}
	for i, votes := range stored.Surfaces {
		s.Surfaces[i] = int8(votes)
	}
	return s, nil
}
