// Package scene saves and restores what the pipeline has learned about a view, and discards it when the view changes.
package scene

import "github.com/stance/stance/internal/pipeline/state"

// Params holds the tunable values of the Monitor.
type Params struct {
	// CheckInterval is the time between two comparisons of the view, in seconds.
	CheckInterval float64
	// MinEdgeCount is the number of fingerprint cells with an edge below which an image is too dark to compare.
	MinEdgeCount int
	// MinSimilarity is the fraction of the edges that two images of the same view share.
	MinSimilarity float64
	// MismatchLimit is the number of consecutive mismatches that mean a changed view, and not someone in front of the lens.
	MismatchLimit int
}

// DefaultParams returns the values that the pipeline uses.
func DefaultParams() Params {
	return Params{CheckInterval: 3, MinEdgeCount: 20, MinSimilarity: 0.55, MismatchLimit: 5}
}

// Monitor is the stage that compares the view with that of the learned or restored model.
type Monitor struct {
	Params Params

	view          fingerprint // of the current model
	pending       *snapshot   // restored, and not yet matched to the view
	nextCheck     float64
	mismatchCount int
}

// Restore takes the result of Save. Update returns its model once a frame shows the same view.
func (m *Monitor) Restore(data []byte) error {
	restored, err := decodeSnapshot(data)
	if err == nil {
		m.pending, m.view, m.nextCheck, m.mismatchCount = restored, restored.view, 0, 0
	}
	return err
}

// Save returns the stored form of current, or of a restored model that is still waiting for a frame to compare.
func (m *Monitor) Save(current *Model) ([]byte, error) {
	if m.pending != nil {
		return m.pending.encode()
	}
	return (&snapshot{*current, m.view}).encode()
}

// Update returns nil, or the model that replaces the pipeline's: a restored one, or an empty one after the view has changed.
func (m *Monitor) Update(frame *state.Frame) *Model {
	if frame.Time < m.nextCheck || frame.Corrupt {
		return nil
	}
	m.nextCheck = frame.Time + m.Params.CheckInterval
	current := computeFingerprint(frame.Image)
	if edgeCount, _ := current.compare(&current); edgeCount < m.Params.MinEdgeCount {
		return nil
	}
	isFirstView := m.view == fingerprint{}
	_, similarity := current.compare(&m.view)
	isSameView := similarity >= m.Params.MinSimilarity
	if m.mismatchCount++; !isSameView && !isFirstView && m.mismatchCount < m.Params.MismatchLimit {
		return nil
	}
	restored := m.pending
	m.view, m.pending, m.mismatchCount = current, nil, 0 // following the view lets the lighting and the furniture drift
	switch {
	case isSameView && restored != nil:
		return &restored.Model
	case !isSameView && !isFirstView && restored == nil:
		return new(Model)
	}
	return nil
}
