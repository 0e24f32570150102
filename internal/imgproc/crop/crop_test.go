package crop

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stance/stance/internal/geom"
)

// quarterTurns are Window.Right for the four rotations at scale 1.
var quarterTurns = []geom.Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}

// newRandomImage returns a subimage, so that its strides exceed its width.
func newRandomImage(rng *rand.Rand, width, height int) *image.YCbCr {
	img := image.NewYCbCr(image.Rect(0, 0, width+6, height), image.YCbCrSubsampleRatio420)
	for _, plane := range [][]byte{img.Y, img.Cb, img.Cr} {
		for i := range plane {
			plane[i] = byte(rng.Uint32())
		}
	}
	return img.SubImage(image.Rect(0, 0, width, height)).(*image.YCbCr)
}

// sampleReference is Window.Sample for one position, in floating point from the definition of BT.601.
func sampleReference(img *image.YCbCr, p geom.Point, fullRange bool) (rgb [3]float64) {
	nearest := image.Pt(int(math.Floor(p.X)), int(math.Floor(p.Y)))
	if !nearest.In(img.Rect) {
		return rgb
	}
	luma := 0.0
	for x, y := range geom.Points(image.Rect(-1, -1, 2, 2).Add(nearest)) {
		weight := max(1-math.Abs(float64(x)+0.5-p.X), 0) * max(1-math.Abs(float64(y)+0.5-p.Y), 0)
		luma += weight * float64(img.YCbCrAt(min(max(x, 0), img.Rect.Dx()-1), min(max(y, 0), img.Rect.Dy()-1)).Y)
	}
	pixel := img.YCbCrAt(nearest.X, nearest.Y)
	cb, cr := float64(pixel.Cb)-128, float64(pixel.Cr)-128
	if !fullRange {
		luma, cb, cr = (luma-16)*255/219, cb*255/224, cr*255/224
	}
	const redWeight, blueWeight = 0.299, 0.114
	red, blue := luma+2*(1-redWeight)*cr, luma+2*(1-blueWeight)*cb
	for i, level := range []float64{red, (luma - redWeight*red - blueWeight*blue) / (1 - redWeight - blueWeight), blue} {
		rgb[i] = min(max(level, 0), 255)
	}
	return rgb
}

// sampleWithSentinels calls Sample on a buffer between sentinels, and fails if one changes.
func sampleWithSentinels(t *testing.T, w Window, img *image.YCbCr, fullRange bool) []byte {
	t.Helper()
	const sentinel, sentinelCount = 0xa5, 16
	length := 3 * w.Size.X * w.Size.Y
	buffer := bytes.Repeat([]byte{sentinel}, length+2*sentinelCount)
	rgb := buffer[sentinelCount:][:length]
	w.Sample(rgb, img, fullRange)
	if bytes.Count(slices.Concat(buffer[:sentinelCount], buffer[sentinelCount+length:]), []byte{sentinel}) != 2*sentinelCount {
		t.Fatalf("%+v: Sample wrote outside rgb", w)
	}
	return rgb
}

func TestSampleMatchesReference(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 0))
		// Multiples of 1/32 are exact in fixed point, so both implementations choose the same chroma samples.
		randomCoordinate := func(low, high int) float64 { return float64(low) + float64(rng.IntN(32*(high-low)))/32 }
		img, fullRange := newRandomImage(rng, 1+rng.IntN(33), 1+rng.IntN(33)), seed%2 == 0
		center := geom.Point{X: randomCoordinate(-4, img.Rect.Dx()+4), Y: randomCoordinate(-4, img.Rect.Dy()+4)}
		w := Around(center, image.Pt(rng.IntN(24), rng.IntN(24)), geom.Point{X: randomCoordinate(-2, 2), Y: randomCoordinate(-2, 2)})
		rgb := sampleWithSentinels(t, w, img, fullRange)
		for x, y := range geom.Points(image.Rectangle{Max: w.Size}) {
			for channel, expected := range sampleReference(img, w.ToImage(float64(x)+0.5, float64(y)+0.5), fullRange) {
				if actual := rgb[3*(y*w.Size.X+x)+channel]; math.Abs(float64(actual)-expected) > 0.6 {
					t.Fatalf("seed %d: channel %d at (%d, %d) is %d, expected %.2f", seed, channel, x, y, actual, expected)
				}
			}
		}
	}
}

func TestSampleRotatesWithoutMirroringAndPadsWithBlack(t *testing.T) {
	img := &image.YCbCr{
		Y: []byte{1, 2, 3, 4}, Cb: []byte{128}, Cr: []byte{128}, YStride: 2, CStride: 1,
		SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: image.Rect(0, 0, 2, 2),
	}
	for i, grays := range [][]byte{{0, 1, 2, 0, 0, 3, 4, 0}, {0, 2, 4, 0, 0, 1, 3, 0}, {0, 4, 3, 0, 0, 2, 1, 0}, {0, 3, 1, 0, 0, 4, 2, 0}} {
		var expected []byte
		for _, gray := range grays {
			expected = append(expected, gray, gray, gray)
		}
		w := Around(geom.Point{X: 1, Y: 1}, image.Pt(4, 2), quarterTurns[i])
		if rgb := sampleWithSentinels(t, w, img, true); !bytes.Equal(rgb, expected) {
			t.Errorf("right %v: got %v, expected %v", w.Right, rgb, expected)
		}
	}
}

func TestBoxToImageUndoesRotationAndScale(t *testing.T) {
	for i, expected := range []geom.Box{
		{Left: 90, Top: 44, Right: 94, Bottom: 46}, {Left: 104, Top: 40, Right: 106, Bottom: 44},
		{Left: 106, Top: 54, Right: 110, Bottom: 56}, {Left: 94, Top: 56, Right: 96, Bottom: 60},
	} {
		w := Around(geom.Point{X: 100, Y: 50}, image.Pt(10, 6), quarterTurns[i].Mul(2))
		if actual := w.BoxToImage(geom.Box{Right: 2, Bottom: 1}); actual != expected {
			t.Errorf("right %v: got %v, expected %v", w.Right, actual, expected)
		}
	}
}
