package mask

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

// forEachRandomMask checks masks of rectangles and isolated pixels, at widths around the end of a word.
func forEachRandomMask(t *testing.T, check func(t *testing.T, m *Mask, random *rand.Rand)) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := New([]int{1, 7, 63, 64, 65, 128, 200}[seed%7], 1+random.IntN(24))
		for range random.IntN(6) {
			corner := image.Pt(random.IntN(m.Width+4)-4, random.IntN(m.Height+4)-4)
			m.FillRect(image.Rectangle{corner, corner.Add(image.Pt(1+random.IntN(90), 1+random.IntN(12)))})
		}
		for range random.IntN(3) * random.IntN(20) {
			m.Set(random.IntN(m.Width), random.IntN(m.Height))
		}
		if check(t, m, random); t.Failed() {
			t.Fatal("seed", seed)
		}
	}
}

// referenceDilate sets each pixel that has one of the given value within the radius to that value.
func referenceDilate(m *Mask, radius int, value bool) *Mask {
	out := New(m.Width, m.Height)
	for i := range m.Width * m.Height {
		x, y, found := i%m.Width, i/m.Width, false
		square := image.Rect(x, y, x+1, y+1).Inset(-radius).Intersect(m.Bounds())
		for j := range square.Dx() * square.Dy() {
			found = found || m.At(square.Min.X+j%square.Dx(), square.Min.Y+j/square.Dx()) == value
		}
		if found == value {
			out.Set(x, y)
		}
	}
	return out
}

func TestMorphologyMatchesReference(t *testing.T) {
	forEachRandomMask(t, func(t *testing.T, m *Mask, random *rand.Rand) {
		openRadius, closeRadius := random.IntN(3), random.IntN(4)
		expected := referenceDilate(referenceDilate(referenceDilate(referenceDilate(m, openRadius, false), openRadius, true), closeRadius, true), closeRadius, false)
		if m.OpenClose(openRadius, closeRadius); !slices.Equal(m.Words, expected.Words) {
			t.Errorf("OpenClose(%d, %d) gives %x, expected %x", openRadius, closeRadius, m.Words, expected.Words)
		}
		expected = referenceDilate(m, closeRadius, true)
		if m.Dilate(closeRadius); !slices.Equal(m.Words, expected.Words) {
			t.Errorf("Dilate(%d) gives %x, expected %x", closeRadius, m.Words, expected.Words)
		}
	})
}

func TestRunsAreMaximalAndRoundTrip(t *testing.T) {
	forEachRandomMask(t, func(t *testing.T, m *Mask, _ *rand.Rand) {
		runs, rebuilt := m.AppendRuns(nil), New(m.Width, m.Height)
		for _, r := range runs {
			if m.At(int(r.Left)-1, int(r.Y)) || m.At(int(r.Right), int(r.Y)) {
				t.Errorf("%v is only part of a run", r)
			}
		}
		if rebuilt.Fill(runs...); !slices.Equal(rebuilt.Words, m.Words) || m.CountIn(runs...) != m.Count() {
			t.Errorf("runs %v are not the mask %x", runs, m.Words)
		}
		if m.Erase(runs...); !m.Empty() {
			t.Error("erasing the runs leaves pixels")
		}
	})
}
