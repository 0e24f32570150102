package render

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/skeleton"
)

// The hands have fixed colors, so that a swap of sides is visible.
var (
	leftHandColor  = color.NRGBA{255, 150, 40, 255}
	rightHandColor = color.NRGBA{70, 255, 170, 255}
)

// drawSkeleton draws the body landmarks, or else the keypoints, and then the hands and the face.
func (r *Renderer) drawSkeleton(p *stance.Person) {
	l := &p.Landmarks
	if len(l.Body) > 0 {
		r.drawLandmarks(&skeleton.Body, l.Body, white, 1)
	} else if len(p.Keypoints) > 0 {
		// When the network is unsure of the whole person, their best joints are still worth showing.
		minScore := min(skeleton.MinKeypointScore, slices.MaxFunc(p.Keypoints, func(a, b stance.Keypoint) int { return cmp.Compare(a.Score, b.Score) }).Score/3)
		r.strokePolylines(&skeleton.COCO, white, 1, func(i int) (x, y float64, visible bool) {
			k := p.Keypoints[i]
			return k.X, k.Y, k.Score > minScore
		})
	}
	r.drawLandmarks(&skeleton.Face, l.Face, white, 0.5)
	r.drawLandmarks(&skeleton.Hand, l.LeftHand, leftHandColor, 1)
	r.drawLandmarks(&skeleton.Hand, l.RightHand, rightHandColor, 1)
}

func (r *Renderer) drawLandmarks(topology *skeleton.Topology, points []stance.Landmark, c color.NRGBA, width float64) {
	if len(points) > 0 {
		r.strokePolylines(topology, c, width, func(i int) (x, y float64, visible bool) {
			// The hands and the face are found as a whole, and only the body has a visibility for each point.
			return points[i].X, points[i].Y, topology != &skeleton.Body || points[i].Score >= skeleton.MinLandmarkScore
		})
	}
}

// strokePolylines draws the edges whose ends are both visible.
func (r *Renderer) strokePolylines(topology *skeleton.Topology, c color.NRGBA, width float64, point func(int) (x, y float64, visible bool)) {
	for _, line := range topology.Polylines {
		r.canvas.NewSubPath()
		for _, index := range line {
			if x, y, visible := point(index); visible {
				r.canvas.LineTo(x*r.canvas.scale.X, y*r.canvas.scale.Y)
			} else {
				r.canvas.NewSubPath()
			}
		}
	}
	r.canvas.stroke(c, width)
}
