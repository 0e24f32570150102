package main

import (
	"math/bits"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
)

const (
	textureSizes, coverageLevels = 4, 16
	textureRows                  = 1024
)

// textures are strips of binary noise, by blob size and by coverage.
type textures [textureSizes][coverageLevels + 1][textureRows]uint64

func newTextures() *textures {
	t := new(textures)
	for i, size := range [textureSizes]float64{1.3, 2.2, 4, 7} {
		for y := range textureRows {
			for x := range 64 {
				level := (rng.ValueNoise(float64(x)/size, float64(y)/size) + 0.85) / 1.7
				for fraction := max(int(level*coverageLevels)+1, 1); fraction <= coverageLevels; fraction++ {
					t[i][fraction][y] |= 1 << x
				}
			}
		}
	}
	return t
}

// sampleNoise returns binary noise that covers about fraction of the input. Blob sizes go from 0, a cell or two, to 3, a face.
func (s *canvas) sampleNoise(minSize, maxSize int, fraction float64) (l arms.BitPlane) {
	strip := &s.textures[minSize+s.random.IntN(maxSize-minSize+1)][min(int(fraction*coverageLevels+0.5), coverageLevels)]
	top, turn := s.random.IntN(textureRows-arms.Side), s.random.IntN(64)
	for y := range l {
		l[y] = bits.RotateLeft64(strip[top+y], turn)
	}
	return l
}

func shift(l *arms.BitPlane, dx, dy int) (moved arms.BitPlane) {
	for y := max(dy, 0); y < min(arms.Side+dy, arms.Side); y++ {
		moved[y] = bits.RotateLeft64(l[y-dy], dx)
	}
	return moved
}

// sweep returns the cells that l covers while it moves by (dx, dy).
func sweep(l *arms.BitPlane, dx, dy float64) (passed arms.BitPlane) {
	for _, fraction := range [...]float64{0, 0.25, 0.5, 0.75, 1} {
		for y, row := range shift(l, int(fraction*dx), int(fraction*dy)) {
			passed[y] |= row
		}
	}
	return passed
}

func dilate(l *arms.BitPlane) (wider arms.BitPlane) {
	for y, row := range l {
		wider[y] = row | row<<1 | row>>1 | l[max(y-1, 0)] | l[min(y+1, arms.Side-1)]
	}
	return wider
}

// addChange fills Moving and Changed.
func (s *canvas) addChange() {
	random := s.random
	if random.Bernoulli(0.08) { // the first frames
		return
	}
	dx, dy := int(random.Normal(0, 1.2)), int(random.Normal(0, 0.8))
	skinBefore, bodyBefore := shift(&s.Skin, dx, dy), shift(&s.Body, dx, dy)
	sway, skinMotion := s.sampleNoise(2, 3, random.ValueOrZero(0.75, random.Uniform(0, 1.1))), s.sampleNoise(0, 2, random.Uniform(0, 0.8))
	marks := s.sampleNoise(0, 2, random.Uniform(0, 0.55))
	folds, traces := s.sampleNoise(0, 2, random.ValueOrZero(0.6, random.Uniform(0, 0.6))), s.sampleNoise(0, 2, random.ValueOrZero(0.6, random.Uniform(0, 0.35)))
	outline := dilate(&s.Body)
	for y, body := range s.Body {
		s.Moving[y] = sway[y] & (outline[y]&^(body<<1&(body>>1)) | s.Skin[y]&skinMotion[y] | body&folds[y])
		s.Changed[y] = s.Skin[y] ^ skinBefore[y] | body ^ bodyBefore[y] | s.Skin[y]&marks[y] | outline[y]&traces[y]
	}
	for side := range 2 {
		s.addArmChange(side)
	}
}

func (s *canvas) addArmChange(side int) {
	random := s.random
	sleeve := s.sampleNoise(1, 2, random.Uniform(0, 0.9)) // dark cloth over dark cloth does not show
	palm, limb := &s.parts[hand.of(side)], s.parts[lowerPart.of(side)]
	for y := range limb {
		limb[y] = (limb[y] | s.parts[upperPart.of(side)][y]&sleeve[y]) & (s.Skin[y] | sleeve[y] | ^s.torso[y])
	}
	speed := random.LogUniform(0.3, 4)
	dx, dy := random.Normal(0, speed), random.Normal(0, 1.3*speed)
	waved, swung := sweep(palm, dx, dy), sweep(&limb, dx/2, dy/2)
	if random.Bernoulli(0.7) {
		waved = dilate(&waved)
	}
	fraction := random.ValueOrZero(0.85, random.Uniform(0.2, 1.2)+speed/4)
	visibleCount, armShown := s.sampleNoise(1, 2, fraction), s.sampleNoise(1, 2, fraction*random.Uniform(0.4, 1))
	changedNoise, arrived := s.sampleNoise(0, 2, random.ValueOrZero(0.8, random.Uniform(0.1, 1))), random.Bernoulli(0.78)
	for y := range arms.Side {
		s.Moving[y] |= waved[y]&visibleCount[y] | swung[y]&armShown[y]
		// Skin that has moved into place has changed, except in front of the face.
		if s.Changed[y] |= (palm[y] | limb[y]) & changedNoise[y]; arrived {
			s.Changed[y] |= (palm[y] | limb[y]) &^ s.ownSkin[y]
		}
	}
}

// addSegmentationErrors adds false negatives and false positives to the skin and the silhouette.
func (s *canvas) addSegmentationErrors() {
	random := s.random
	lost, extra := s.sampleNoise(0, 2, random.ValueOrZero(0.5, random.Uniform(0, 0.33))), s.sampleNoise(0, 2, random.ValueOrZero(0.3, random.Uniform(0, 0.15)))
	fringe, near := s.sampleNoise(1, 3, random.ValueOrZero(0.25, random.Uniform(0, 0.6))), dilate(&s.Body)
	var missing, added, solid arms.BitPlane
	if random.Bernoulli(0.3) {
		missing, added = s.sampleNoise(2, 3, random.ValueOrZero(0.5, random.Uniform(0, 0.5))), s.sampleNoise(2, 3, random.Uniform(0, 0.7))
	}
	if random.Bernoulli(0.4) {
		solid = near
	}
	for y, body := range s.Body {
		s.Skin[y] = s.Skin[y]&^lost[y] | extra[y]&(near[y]|s.Changed[y]) | fringe[y]&near[y]&^body
		const before = (1<<28 - 1) << (arms.FaceX - 14)
		s.Body[y] = (body|solid[y]&(solid[y]<<1)&(solid[y]>>1))&^missing[y] | added[y]&before | s.Skin[y]
	}
}
