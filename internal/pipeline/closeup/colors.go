package closeup

import (
	"math"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/state"
)

// colorModels separates skin from the rest of the image, and bodies from the background.
type colorModels struct {
	skin, body   *skin.LikelihoodRatio
	generic      skin.Model
	nextUpdateAt float64
	// stale is set when the set of faces has changed since the last update.
	stale bool
}

func newColorModels(kind skin.Kind) *colorModels {
	return &colorModels{skin: skin.NewLikelihoodRatio(kind), body: skin.NewLikelihoodRatio(skin.Adaptive), generic: kind.New(), stale: true}
}

// invalidate discards the samples of the previous faces.
func (m *colorModels) invalidate() {
	m.skin.Skin.Clear()
	m.body.Skin.Clear()
	m.stale = true
}

func (s *Stage) updateColorModels(frame *state.Frame) {
	m := s.colors
	m.nextUpdateAt, m.stale = frame.Time+min(params.ColorUpdatePeriod, frame.Time), false // the first updates are more frequent
	m.skin.Models = m.skin.Models[:0]
	const retention = 0.7 // of the earlier samples
	m.skin.Skin.Decay(retention)
	for _, person := range s.people {
		m.skin.Models = append(m.skin.Models, person.model)
		if person.SeenAt == frame.Time {
			person.model.Adapt(person.faceColor(frame), params.ColorUpdatePeriod)
			s.learnSkin(person)
		}
	}
	if len(s.people) == 0 {
		m.skin.Models = append(m.skin.Models, m.generic)
	}
	s.learnNonSkin()
	m.skin.Invalidate()
	s.learnBodyColors()
}

// learnSkin samples the face, and the moving hands, whose illumination may differ.
func (s *Stage) learnSkin(person *personState) {
	c, histogram := s.cells, &s.colors.skin.Skin
	for x, y := range geom.Points(c.clip(person.boxInCells(-0.36, -0.5, 0.36, 0.45))) {
		histogram.Add(c.bins[y*c.stride+x], 1)
	}
	for _, hand := range person.hands {
		if !hand.Found {
			continue
		}
		for x, y := range geom.Points(c.clip(geom.BoxAround(person.toCells(hand.Position), person.width, person.width))) {
			if s.objectPlane.At(x, y) && s.changeDetector.changed.At(x, y) {
				histogram.Add(c.bins[y*c.stride+x], 1)
			}
		}
	}
}

// learnNonSkin samples outside the faces. Cells in the object plane have a small weight,
// so that a large false positive corrects itself.
func (s *Stage) learnNonSkin() {
	c, rest := s.cells, &s.colors.skin.NonSkin
	const changedWeight, unchangedWeight, samples = 0.15, 0.5, 3000
	rest.Clear()
	s.scratch.Clear()
	for _, person := range s.people {
		s.scratch.FillRect(person.boxInCells(-0.45, -0.6, 0.45, 0.9).Rect())
	}
	step := max(int(math.Sqrt(float64(c.width*c.height)/samples)), 1)
	for y := 0; y < c.height; y += step {
		for x := y / step % step; x < c.width; x += step {
			switch bin := c.bins[y*c.stride+x]; {
			case s.scratch.At(x, y):
			case !s.objectPlane.At(x, y):
				rest.Add(bin, 1)
			case s.changeDetector.changed.At(x, y):
				rest.Add(bin, changedWeight)
			default:
				rest.Add(bin, unchangedWeight)
			}
		}
	}
}
