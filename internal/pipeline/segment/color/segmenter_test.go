package color

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/imgproc/resize"
	"github.com/stance/stance/internal/pipeline/state"
)

const frameRate = 10

var (
	imageBounds = image.Rect(0, 0, 160, 120)
	// objectRect is taller than wide, because a wide region that appears in one frame counts as illumination.
	objectRect = image.Rect(70, 30, 90, 80)
)

// fixture renders a textured background with sensor noise, and runs a Segmenter on it.
type fixture struct {
	// The scene. Tests change these fields between frames.
	gain           float64
	shift          image.Point
	object, shadow image.Rectangle
	objectLuma     float64
	objectCr       byte
	ignored        *mask.Mask
	feedback       state.Feedback

	segmenter  *Segmenter
	rng        *rand.Rand
	frame      state.Frame
	frameCount int
	resetCount int // frames with Masks.BackgroundReset
}

func newFixture(params Params) *fixture {
	return &fixture{
		gain: 1, objectLuma: 220, objectCr: resize.NeutralChroma, segmenter: NewSegmenter(params), rng: rand.New(rand.NewPCG(1, 2)),
		frame: state.Frame{Image: resize.NewImage(imageBounds.Size()), DeltaTime: 1.0 / frameRate, HasColor: true},
	}
}

// backgroundLuma is a pattern of large cells with strong edges, and small cells with weak ones. Its levels are from 80 to 143.
func backgroundLuma(p image.Point) float64 {
	hashCell := func(side int) uint64 { return rand.NewPCG(uint64((p.X+60)/side), uint64((p.Y+60)/side)).Uint64() }
	return float64(80 + hashCell(25)%59 + hashCell(4)%6)
}

func (f *fixture) renderFrame() {
	img := f.frame.Image
	for x, y := range geom.Points(imageBounds) {
		p := image.Pt(x, y).Sub(f.shift)
		luma, cr := backgroundLuma(p), byte(resize.NeutralChroma)
		if p.In(f.object) {
			luma, cr = f.objectLuma, f.objectCr
		} else if p.In(f.shadow) {
			luma *= 0.8
		}
		img.Y[img.YOffset(x, y)], img.Cr[img.COffset(x, y)] = roundToByte(luma*f.gain+2*f.rng.Float64()-1), cr
	}
}

func (f *fixture) segmentFrame() *state.Masks {
	f.renderFrame()
	f.frame.Time = float64(f.frameCount) / frameRate
	f.frameCount++
	masks := f.segmenter.Segment(&f.frame, f.ignored, &f.feedback)
	if masks.BackgroundReset {
		f.resetCount++
	}
	return masks
}

// runFor segments the frames of the next seconds, and returns the masks of the last.
func (f *fixture) runFor(seconds float64) (masks *state.Masks) {
	for range int(seconds * frameRate) {
		masks = f.segmentFrame()
	}
	return masks
}

// newInitializedFixture returns a fixture that has seen two seconds of background.
func newInitializedFixture() *fixture {
	f := newFixture(DefaultParams())
	f.runFor(2)
	return f
}

// addPerson reports the foreground's only blob as a person in the feedback.
func (f *fixture) addPerson(masks *state.Masks) {
	silhouette := new(blob.Finder).Find(masks.Foreground, 0)[0]
	f.feedback.People = []state.PersonFeedback{{Track: &state.Track{ID: 1, Box: silhouette.Box(), Silhouette: silhouette}}}
}

// assertMask fails unless m equals expected, to within two pixels of its contour.
func assertMask(t *testing.T, m *mask.Mask, expected image.Rectangle) {
	t.Helper()
	inner, outer := expected.Inset(2), expected.Inset(-2)
	missing, extra := inner.Dx()*inner.Dy()-m.CountInRect(inner), m.Count()-m.CountInRect(outer)
	if missing > 0 || extra > 0 {
		t.Fatalf("mask has %d missing and %d extra pixels, expected %v", missing, extra, expected)
	}
}

func TestNewObjectBecomesForeground(t *testing.T) {
	for name, c := range map[string]struct {
		luma float64
		cr   byte
	}{"bright": {220, 128}, "dark": {30, 128}, "background luma in another color": {112, 180}} {
		t.Run(name, func(t *testing.T) {
			f := newInitializedFixture()
			assertMask(t, f.segmentFrame().Foreground, image.Rectangle{})
			f.object, f.objectLuma, f.objectCr = objectRect, c.luma, c.cr
			masks := f.segmentFrame()
			assertMask(t, masks.Foreground, objectRect)
			if masks.Motion.Empty() {
				t.Error("Motion is empty in the frame in which the object appeared")
			}
			masks = f.runFor(3)
			assertMask(t, masks.Foreground, objectRect)
			assertMask(t, masks.Motion, image.Rectangle{})
		})
	}
}

func TestGlobalGainChangeIsNotForeground(t *testing.T) {
	for _, gain := range []float64{0.5, 0.8, 1.15} {
		f := newInitializedFixture()
		f.gain = gain
		masks := f.segmentFrame()
		assertMask(t, masks.Foreground, image.Rectangle{})
		if !masks.IlluminationChanging || masks.BackgroundReset {
			t.Errorf("gain %v: IlluminationChanging is %v and BackgroundReset %v, expected true and false", gain, masks.IlluminationChanging, masks.BackgroundReset)
		}
		if f.runFor(1).IlluminationChanging {
			t.Errorf("gain %v: IlluminationChanging is still set after 1 s", gain)
		}
		f.object = objectRect
		assertMask(t, f.segmentFrame().Foreground, objectRect)
	}
}

func TestShadowIsNotForeground(t *testing.T) {
	f := newInitializedFixture()
	for x := range 20 { // it grows gradually, because an abrupt one would reset the background
		f.shadow = image.Rect(60, 30, 62+2*x, 80)
		assertMask(t, f.segmentFrame().Foreground, image.Rectangle{})
	}
	if f.resetCount > 0 {
		t.Errorf("the background was reset %d times, expected 0", f.resetCount)
	}
}

func TestGhostIsRemoved(t *testing.T) {
	f := newFixture(DefaultParams())
	f.object = objectRect
	f.runFor(2)
	f.object = image.Rectangle{}
	assertMask(t, f.segmentFrame().Foreground, objectRect)
	assertMask(t, f.runFor(1).Foreground, image.Rectangle{})
	if f.resetCount > 0 {
		t.Errorf("the background was reset %d times, expected 0", f.resetCount)
	}
}

func TestCameraShiftIsReportedOnce(t *testing.T) {
	for _, shift := range []image.Point{{4, 0}, {-3, 2}, {0, -5}, {6, 3}} {
		f := newInitializedFixture()
		f.shift = shift
		masks := f.segmentFrame()
		if masks.CameraShift != shift || !masks.BackgroundReset {
			t.Errorf("CameraShift is %v and BackgroundReset %v, expected %v and true", masks.CameraShift, masks.BackgroundReset, shift)
		}
		assertMask(t, masks.Foreground, image.Rectangle{})
		if masks = f.segmentFrame(); masks.CameraShift != (image.Point{}) || masks.BackgroundReset {
			t.Errorf("one frame after a shift of %v, CameraShift is %v and BackgroundReset %v", shift, masks.CameraShift, masks.BackgroundReset)
		}
	}
}

func TestStaticObjectIsAbsorbedButPersonIsNot(t *testing.T) {
	params := DefaultParams()
	params.AbsorbPeriod = 4
	for isPerson, expected := range map[bool]image.Rectangle{false: {}, true: objectRect} {
		f := newFixture(params)
		f.runFor(2)
		f.object = objectRect
		if masks := f.segmentFrame(); isPerson {
			f.addPerson(masks)
		}
		assertMask(t, f.runFor(params.AbsorbPeriod).Foreground, objectRect)
		assertMask(t, f.runFor(params.AbsorbPeriod).Foreground, expected)
		assertMask(t, f.runFor(params.Ghost.StartupTime).Foreground, expected)
	}
}

func TestPersonStaysForegroundThroughCameraShift(t *testing.T) {
	f := newInitializedFixture()
	f.object = objectRect
	f.addPerson(f.runFor(1)) // longer than RetryDelay
	f.shift = image.Pt(6, -4)
	masks := f.segmentFrame()
	if masks.CameraShift != f.shift {
		t.Fatalf("CameraShift is %v, expected %v", masks.CameraShift, f.shift)
	}
	assertMask(t, masks.Foreground, objectRect.Add(f.shift))
}

func TestIgnoredZoneStaysClear(t *testing.T) {
	const zoneBottom = 55
	f := newInitializedFixture()
	f.ignored = mask.New(imageBounds.Dx(), imageBounds.Dy())
	f.ignored.FillRect(image.Rect(0, 0, imageBounds.Dx(), zoneBottom))
	f.object = objectRect
	expected := objectRect
	expected.Min.Y = zoneBottom
	assertMask(t, f.segmentFrame().Motion, expected)
	for range 5 {
		assertMask(t, f.segmentFrame().Foreground, expected)
	}
}

func TestStaticSceneSetsSkipPolicy(t *testing.T) {
	f, params := newInitializedFixture(), DefaultParams()
	if policy := f.segmentFrame().SkipPolicy; policy.Until != f.frame.Time+params.EmptySkipTime || policy.Level == 0 {
		t.Errorf("empty scene at %v s: SkipPolicy is %+v, expected EmptySkipTime and a level", f.frame.Time, policy)
	}
	f.object = objectRect
	if policy := f.segmentFrame().SkipPolicy; policy != (state.SkipPolicy{}) {
		t.Errorf("frame with motion: SkipPolicy is %+v, expected none", policy)
	}
	if policy := f.runFor(1).SkipPolicy; policy.Until != f.frame.Time+params.OccupiedSkipTime {
		t.Errorf("static object at %v s: SkipPolicy is %+v, expected OccupiedSkipTime", f.frame.Time, policy)
	}
	f.object, f.frame.Skipped = image.Rectangle{}, true
	assertMask(t, f.segmentFrame().Foreground, objectRect) // a skipped frame's pixels are not read
}

func TestDarkIsSetOnlyWithoutLight(t *testing.T) {
	f := newInitializedFixture()
	for _, gain := range []float64{1, 0.1, 1} {
		f.gain = gain
		if dark := f.runFor(1).Dark; dark != (gain < 1) {
			t.Errorf("gain %v: Dark is %v", gain, dark)
		}
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	f := newInitializedFixture()
	moveObjectAcross := func() {
		for x := -90; x <= 90; x += 6 {
			f.object = objectRect.Add(image.Pt(x, 0))
			f.segmentFrame()
		}
	}
	moveObjectAcross()
	if count := testing.AllocsPerRun(2, moveObjectAcross); count > 0 {
		t.Errorf("%v allocations per pass, expected 0", count)
	}
}
