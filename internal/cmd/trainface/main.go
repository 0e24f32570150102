// Command trainface trains the face cascade on synthetic faces and clutter. It uses no external data.
package main

import (
	"encoding/binary"
	"flag"
	"log"
	"math"
	"os"
	"slices"

	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/pipeline/detect/face"
)

const (
	faceCount     = 48_000
	negativeCount = 24_000 // windows that each round learns from
	imageCount    = 9000   // images that they are found in
	imageSize     = 128
)

func main() {
	output := flag.String("o", "cascade.bin", "file to write")
	flag.Parse()
	random := rng.New(1)
	faces := newSamples(faceCount)
	for range faceCount {
		faces.add(drawFace(random), face.Margin, face.Margin, 0)
	}
	images := make([]*face.Features, imageCount)
	for i := range images {
		images[i] = drawClutter(random)
	}
	var ferns []face.Fern
	for _, count := range []int{3, 5, 8, 16, 16, 24, 32, 40, 48} {
		clutter := mineHardNegatives(random, ferns, images)
		log.Printf("%d ferns: %d windows of clutter to learn from", len(ferns), len(clutter.scores))
		for range count {
			ferns = append(ferns, boost(random, faces, clutter, len(ferns)))
		}
	}
	data, err := binary.Append(nil, binary.LittleEndian, ferns)
	if err == nil {
		err = os.WriteFile(*output, data, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// drawFace returns one window with a face, with the position error of the detector's scan.
func drawFace(random rng.Source) *face.Features {
	c := newCanvas(2 * (face.Window + 2*face.Margin))
	c.drawDeadLeaves(random, random.IntN(12))
	p, center := newPortrait(random), float64(c.size)/2
	p.paint(c, center+random.Uniform(-2, 2), center+random.Uniform(-2, 2), face.WindowFaceWidth*random.LogUniform(0.9, 1.11), random.Normal(0, 0.21))
	if random.Bernoulli(0.2) { // a hand or a lock of hair
		c.drawLeaf(random, random.Uniform(5, 12), random.Uniform(0, math.Pi), p.skin*random.LogUniform(0.3, 1.3))
	}
	return computeFeatures(c, random, random.LogUniform(0.35, 1.9)*math.Pow(0.5/p.skin, random.Uniform(0.2, 1)))
}

// drawClutter returns an image with no face of the window's size.
func drawClutter(random rng.Source) *face.Features {
	c := newCanvas(2 * imageSize)
	c.drawDeadLeaves(random, int(random.LogUniform(100, 4000)))
	if random.Bernoulli(0.4) {
		c.addFolds(random, random.LogUniform(0.3, 2))
	}
	if random.Bernoulli(0.3) { // a plain wall or dark clothes, with the outlines of other things against it
		for range 6 {
			c.drawLeaf(random, random.Uniform(20, 70), random.Normal(0, 0.5), random.LogUniform(0.005, 1))
		}
		c.addFolds(random, random.LogUniform(0.05, 0.6))
	}
	if random.Bernoulli(0.3) {
		size := float64(c.size)
		newPortrait(random).paint(c, random.Uniform(0.3, 0.7)*size, random.Uniform(0.3, 0.7)*size, face.WindowFaceWidth*random.LogUniform(1.9, 8), random.Normal(0, 0.3))
	}
	return computeFeatures(c, random, random.LogUniform(0.6, 2.5))
}

func computeFeatures(c canvas, random rng.Source, exposure float64) *face.Features {
	var f face.Features
	f.Load(c.simulateCamera(random, exposure), c.size/2, c.size/2)
	return &face.Features{Pix: f.Pix, Width: f.Width, Height: f.Height}
}

// mineHardNegatives collects windows of clutter that pass the cascade so far, a few from each image in turn.
func mineHardNegatives(random rng.Source, ferns []face.Fern, images []*face.Features) *samples {
	const positionCount = imageSize - face.Window - 2*face.Margin
	found := newSamples(negativeCount)
	for batch := range slices.Chunk(random.Perm(positionCount*positionCount), 1+len(ferns)*len(ferns)/4) {
		for _, img := range images {
			for _, position := range batch {
				x, y := face.Margin+position%positionCount, face.Margin+position/positionCount
				if score := img.Score(ferns, x, y); score != face.Rejected {
					found.add(img, x, y, score)
				}
				if len(found.scores) == negativeCount {
					return found
				}
			}
		}
	}
	return found
}
