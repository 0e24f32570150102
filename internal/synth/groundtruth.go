package synth

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// GroundTruth is the exact annotation of a frame, in its pixels.
type GroundTruth struct {
	// Foreground holds people, pets and objects, but no shadow. Skin is people's bare skin.
	Foreground, Skin *mask.Mask
	// People are those whose Box intersects the image, occluded or not, by ascending ID.
	People []Person
}

// Person is the ground truth of one person.
type Person struct {
	ID int
	// Box bounds the whole body, occluded parts included, clipped to the image. Silhouette is the visible part.
	Box        geom.Box
	Silhouette blob.Blob
	// Joints are the centers of the parts.
	Joints [state.PartCount]Joint
	// Keypoints are exact, occluded ones included. The score is 1 inside the image and 0 outside.
	Keypoints state.Keypoints
	// Posture is Unknown between two postures, and while bending.
	Posture state.Posture
	Fallen  bool
	// Stature is the height of the body's highest point above the floor, in meters.
	Stature float64

	actor int
}

// Joint is the center of a body part.
type Joint struct {
	Pixel geom.Point
	// Z is the distance along the camera's axis in millimeters, and World the position in meters.
	Z     float64
	World geom.Vec3
	// Visible reports that the joint is inside the image and not occluded.
	Visible bool
}

func newGroundTruth(width, height int) GroundTruth {
	return GroundTruth{Foreground: mask.New(width, height), Skin: mask.New(width, height)}
}

func (t *GroundTruth) reset() {
	t.Foreground.Clear()
	t.Skin.Clear()
	t.People = t.People[:0]
}

func (t *GroundTruth) add(id, actor int, now actorState) {
	t.People = append(t.People, Person{ID: id, Posture: now.posture, Fallen: now.fallen, actor: actor})
}

// computeGroundTruth derives the masks, boxes and joints from the frame buffer.
func (r *Renderer) computeGroundTruth() {
	runs := make([][]mask.Run, len(r.bodyModels))
	for y := range r.projector.height {
		row := r.frameBuffer.actorID[y*r.projector.width:][:r.projector.width]
		for x := 0; x < len(row); x++ {
			if row[x] == 0 {
				continue
			}
			left, actorID := x, row[x]&^skinBit
			for ; x < len(row) && row[x]&^skinBit == actorID; x++ {
				if row[x]&skinBit != 0 {
					r.truth.Skin.Set(x, y)
				}
			}
			run := mask.Run{Y: int32(y), Left: int32(left), Right: int32(x)}
			r.truth.Foreground.Fill(run)
			runs[actorID-1] = append(runs[actorID-1], run)
			x--
		}
	}
	for i := range r.truth.People {
		p := &r.truth.People[i]
		p.Silhouette = blob.Measure(runs[p.actor])
		r.computeBox(p)
		r.locateJoints(p)
		r.projectKeypoints(p)
	}
	r.truth.People = slices.DeleteFunc(r.truth.People, func(p Person) bool { return p.Box.Empty() })
}

func (r *Renderer) computeBox(p *Person) {
	for _, c := range r.bodyModels[p.actor].capsules {
		for _, end := range [2]geom.Vec3{c.a, c.b} {
			x, y, z := r.projector.project(end)
			size := 2 * c.radius * r.projector.focal / z
			p.Box = p.Box.Union(geom.BoxAround(geom.Point{X: x, Y: y}, size, size))
			p.Stature = max(p.Stature, end.Y+c.radius)
		}
	}
	p.Box = p.Box.Intersect(geom.BoxOf(r.truth.Foreground.Bounds()))
}

func (r *Renderer) locateJoints(p *Person) {
	// thickness is how far behind the visible surface each part's center may lie, in meters.
	thickness := [state.PartCount]float64{0.09, 0.14, 0.25, 0.09, 0.09, 0.14, 0.14}
	for part, at := range r.bodyModels[p.actor].joints {
		x, y, z := r.projector.project(at)
		column, row := int(math.Floor(x)), int(math.Floor(y))
		i := row*r.projector.width + column
		visible := r.truth.Foreground.At(column, row) && int(r.frameBuffer.actorID[i]&^skinBit) == p.actor+1 &&
			z-float64(r.frameBuffer.distance[i]) < thickness[part]
		p.Joints[part] = Joint{geom.Point{X: x, Y: y}, z * 1000, at, visible}
	}
}

func (r *Renderer) projectKeypoints(p *Person) {
	for i, at := range r.bodyModels[p.actor].keypoints {
		p.Keypoints[i] = state.Keypoint{Point: r.Project(at)}
		if geom.BoxOf(r.truth.Foreground.Bounds()).Contains(p.Keypoints[i].Point) {
			p.Keypoints[i].Score = 1
		}
	}
}

// Project returns the image position of a point in the room.
func (r *Renderer) Project(p geom.Vec3) geom.Point {
	x, y, _ := r.projector.project(p)
	return geom.Point{X: x, Y: y}
}
