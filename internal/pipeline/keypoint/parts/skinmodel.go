package parts

import (
	"image/color"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/state"
)

// personSkinModel is one person's skin color against the background colors around them.
type personSkinModel struct {
	model skin.Model
	// generic is used with model until that has seen a face for long enough, since the first patch may be a false positive.
	generic     skin.Model
	faceSeconds float64
	odds        *skin.LikelihoodRatio
	// fromDetectedFace is set when model comes from the face detector, and not from a skin-colored patch.
	fromDetectedFace bool
	updateCount      int

	nextUpdateAt, nextDetectionAt, adaptedAt, skinSeenAt float64
}

func newPersonSkinModel(kind skin.Kind, now float64) *personSkinModel {
	c := &personSkinModel{model: kind.New(), odds: skin.NewLikelihoodRatio(kind).RestrictToModels(), adaptedAt: now, skinSeenAt: now}
	if kind == skin.Adaptive {
		c.generic = kind.New()
	}
	return c
}

// learnBackground periodically samples the colors around a person, also darkened as by their shadow.
// Parts of a wooden floor enter silhouettes, and would otherwise be classified as hands.
func (c *personSkinModel) learnBackground(frame *state.Frame, foreground *mask.Mask, personState geom.Box) {
	const side = 14
	if frame.Time < c.nextUpdateAt {
		return
	}
	// Each update invalidates the odds table, and later updates change little.
	c.updateCount++
	c.nextUpdateAt = frame.Time + params.BackgroundPeriod*float64(min(c.updateCount, 4))
	margin := 0.15 * max(personState.Width(), personState.Height())
	box, palette := personState.Expand(margin, margin/2).Intersect(geom.BoxOf(frame.Image.Rect)), skin.SharedQuantizer()
	if c.odds.Models = append(c.odds.Models[:0], c.model); c.generic != nil && !c.fromDetectedFace && c.faceSeconds < params.BackgroundPeriod {
		c.odds.Models = append(c.odds.Models, c.generic)
	}
	c.odds.NonSkin.Clear()
	for i := range side * side {
		// Each sample has its own row and column, so that a thin baseboard is not missed.
		x := int(box.Left + (float64(i%side*side+i/side)+0.5)/(side*side)*box.Width())
		y := int(box.Top + (float64(i)+0.5)/(side*side)*box.Height())
		if foreground.At(x, y) {
			continue
		}
		pixel := frame.Image.YCbCrAt(x, y)
		for _, brightness := range [...]int{16, 13, 10, 7} { // sixteenths
			dim := func(v uint8, black int) uint8 { return uint8(black + (int(v)-black)*brightness/16) }
			c.odds.NonSkin.Add(palette.Quantize(dim(pixel.Y, 16), dim(pixel.Cb, 128), dim(pixel.Cr, 128)), 1)
		}
	}
	c.odds.Invalidate()
}

// detectFace periodically runs the face detector on the head. Under colored light, it is the only source of skin color.
func (c *personSkinModel) detectFace(frame *state.Frame, detector *face.Detector, head geom.Point, width float64) {
	const convincing = 15
	if frame.Time < c.nextDetectionAt || width < 0.8*face.WindowFaceWidth {
		return
	}
	c.nextDetectionAt = frame.Time + params.FaceDetectionPeriod
	faces := detector.Find(face.Luma(frame.Image), geom.BoxAround(head, 0.6*width, 0.8*width), 0.75*width, 1.1*width)
	if len(faces) > 0 && faces[0].Score >= convincing {
		c.model.Adapt(skin.SampleFace(frame.Image, faces[0].Box()), skin.FullAdaptation)
		c.fromDetectedFace, c.nextUpdateAt = true, 0
	}
}

// adapt moves the model towards a face color. The odds table follows in the next learnBackground.
func (c *personSkinModel) adapt(pixel color.YCbCr, now float64) {
	seconds := min(now-c.adaptedAt, 2*params.UpdatePeriod)
	c.model.Adapt(pixel, seconds)
	c.adaptedAt, c.faceSeconds = now, c.faceSeconds+seconds
}

// resetIfStale resets the model when no skin has been seen for SkinTimeout.
func (c *personSkinModel) resetIfStale(skinSeen bool, now float64) {
	if !skinSeen && now < c.skinSeenAt+params.SkinTimeout {
		return
	}
	if c.skinSeenAt = now; !skinSeen {
		c.model.Reset()
		c.fromDetectedFace, c.faceSeconds = false, 0
	}
}

// isBlond reports whether a color is yellower than skin is in white light, as fair hair is.
func (c *personSkinModel) isBlond(pixel color.YCbCr) bool {
	return !c.fromDetectedFace && 128-float64(pixel.Cb) > 1.05*(float64(pixel.Cr)-128)
}
