package depth

import (
	"cmp"
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// Object is the surfaces of one body, or of several bodies in contact.
type Object struct {
	blob.Blob
	// Area is the area that faces the camera, in m².
	Area float64
	// Position is the center of the largest surface, in mm.
	Position geom.Vec3
}

// assembler groups surfaces into objects. The zero value is ready, and reuses its memory.
type assembler struct {
	objects []Object
	order   []int // the body-sized surfaces by falling area
	labels  []int // by surface: the index of its object, or -1
}

// assemble returns objects that are valid until the next call.
func (a *assembler) assemble(f *surfaceFinder, camera state.Camera) []Object {
	a.objects, a.order, a.labels = slices.Grow(a.objects[:0], params.MaxObjects), a.order[:0], a.labels[:0]
	for i := range f.surfaces {
		if a.labels = append(a.labels, -1); f.surfaces[i].isBodySized() {
			a.order = append(a.order, i)
		}
	}
	slices.SortFunc(a.order, func(i, j int) int { return cmp.Or(cmp.Compare(f.surfaces[j].area, f.surfaces[i].area), i-j) })
	for _, i := range a.order {
		if a.attachSurface(f, i, camera); a.labels[i] < 0 && len(a.objects) < params.MaxObjects {
			a.labels[i] = len(a.objects)
			a.addObject(&f.surfaces[i], camera)
		}
	}
	for i := range f.surfaces {
		if s := &f.surfaces[i]; !s.isBodySized() && s.area >= params.MinSurfaceArea {
			a.attachSurface(f, i, camera)
		}
	}
	for i, run := range f.runs {
		if n := a.labels[f.labels[i]]; n >= 0 {
			a.objects[n].Runs = AppendRun(a.objects[n].Runs, run)
		}
	}
	for i := range a.objects {
		a.objects[i].Blob = blob.Measure(a.objects[i].Runs)
	}
	return a.objects
}

func (s *surface) isBodySized() bool {
	return s.area >= params.MinBodyArea && s.pixels >= params.MinBodyPixels
}

func (s *surface) isLimb(camera state.Camera) bool {
	length := float64(max(s.bounds.Dx(), s.bounds.Dy())) * s.depth / camera.Focal.Y / 1000
	return !s.isBodySized() || s.area < min(params.MaxLimbArea, params.MaxLimbWidth*length)
}

// AppendRun appends run to runs, or merges it into the last one if they are adjacent.
func AppendRun(runs []mask.Run, run mask.Run) []mask.Run {
	if n := len(runs) - 1; n >= 0 && runs[n].Y == run.Y && runs[n].Right == run.Left {
		runs[n].Right = run.Right
		return runs
	}
	return append(runs, run)
}

func (a *assembler) addObject(torso *surface, camera state.Camera) {
	a.objects = a.objects[:len(a.objects)+1]
	o := &a.objects[len(a.objects)-1]
	*o = Object{
		Runs: o.Runs[:0], Bounds: torso.bounds,
		Area: torso.area, Position: camera.Unproject(torso.center, torso.depth),
	}
}

// attachSurface assigns surface i to the nearest object that can contain it, if there is one.
func (a *assembler) attachSurface(f *surfaceFinder, i int, camera state.Camera) {
	s, minDistance := &f.surfaces[i], math.Inf(1)
	for n := range a.objects {
		o := &a.objects[n]
		if !o.canContain(s, camera) {
			continue
		}
		if d := camera.Unproject(s.center, s.depth).Sub(o.Position).Len(); d < minDistance {
			a.labels[i], minDistance = n, d
		}
	}
	if n := a.labels[i]; n >= 0 {
		o := &a.objects[n]
		if o.Area += s.area; s.isBodySized() {
			o.Bounds = o.Bounds.Union(s.bounds)
		}
	}
}

func (o *Object) canContain(s *surface, camera state.Camera) bool {
	ahead := o.Position.Z - s.depth
	switch {
	case ahead < -params.MaxDepthOffset, !s.bounds.Overlaps(o.Bounds.Inset(-1 - int(params.MaxSideGap*camera.Focal.X/o.Position.Z))):
		return false
	case s.isLimb(camera):
		return ahead < params.MaxLimbOffset
	default: // either half of a body that a table or pole occludes, or an adjacent person
		overlap := s.bounds.Intersect(o.Bounds.Inset(-1)).Dx()
		return ahead < params.MaxDepthOffset && o.Area+s.area < params.MaxBodyArea && (2*overlap > s.bounds.Dx() || s.bounds.Dx() > s.bounds.Dy())
	}
}
