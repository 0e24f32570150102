package synth

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

// Block is an axis-aligned box of furniture.
type Block struct {
	Min, Max geom.Vec3
	Color    Color
}

// The heights of what people rest on.
const (
	SeatHeight = 0.42
	BedHeight  = 0.5
)

const wood Color = 0x7a5636

func newBlock(x, z, width, length, bottom, top float64, c Color) Block {
	return Block{vec(x-width/2, bottom, z-length/2), vec(x+width/2, top, z+length/2), c}
}

// Table is a dining table with its center at x, z.
func Table(x, z float64) []Block {
	blocks := []Block{newBlock(x, z, 1.3, 0.8, 0.68, 0.75, wood)}
	for _, corner := range [][2]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
		blocks = append(blocks, newBlock(x+0.57*corner[0], z+0.32*corner[1], 0.06, 0.06, 0, 0.68, wood))
	}
	return blocks
}

// Cabinet is solid and reaches the waist.
func Cabinet(x, z float64) []Block { return []Block{newBlock(x, z, 1.2, 0.45, 0, 0.9, 0x9aa7ad)} }

// Pole is a pillar of the given width.
func Pole(x, z, width float64) []Block { return []Block{newBlock(x, z, width, width, 0, 4, 0xb9b4aa)} }

// Bed lies along X, with its pillow on the left.
func Bed(x, z float64) []Block {
	return []Block{
		newBlock(x, z, 2.1, 1.1, 0, 0.25, wood), newBlock(x, z, 2.05, 1.05, 0.25, BedHeight, 0xb8c7d9),
		newBlock(x-1.06, z, 0.06, 1.1, 0, 0.9, wood), newBlock(x-0.8, z, 0.35, 0.6, BedHeight, BedHeight+0.05, 0xf2f2ee),
	}
}

// Sofa faces the camera, with the middle of its seat at x, z.
func Sofa(x, z float64) []Block {
	const upholstery, cushion = 0x77858f, 0x8c9aa4
	return []Block{
		newBlock(x-0.48, z, 0.94, 0.6, 0, SeatHeight, cushion), newBlock(x+0.48, z, 0.94, 0.6, 0, SeatHeight, cushion),
		newBlock(x, z+0.4, 2.3, 0.2, 0, 0.88, upholstery),
		newBlock(x-1.05, z, 0.2, 0.64, 0, 0.6, upholstery), newBlock(x+1.05, z, 0.2, 0.64, 0, 0.6, upholstery),
	}
}

// AddFurniture adds furniture.
func (s *Scene) AddFurniture(items ...[]Block) *Scene {
	for _, blocks := range items {
		s.Furniture = append(s.Furniture, blocks...)
	}
	return s
}

// intersect returns the distance along ray to the block, or +Inf, and the normal there.
func (b *Block) intersect(origin, ray geom.Vec3) (distance float64, normal geom.Vec3) {
	x0, x1 := (b.Min.X-origin.X)/ray.X, (b.Max.X-origin.X)/ray.X
	y0, y1 := (b.Min.Y-origin.Y)/ray.Y, (b.Max.Y-origin.Y)/ray.Y
	z0, z1 := (b.Min.Z-origin.Z)/ray.Z, (b.Max.Z-origin.Z)/ray.Z
	x, y, z := min(x0, x1), min(y0, y1), min(z0, z1)
	distance = max(x, y, z)
	switch {
	case !(distance > 0 && distance <= min(max(x0, x1), max(y0, y1), max(z0, z1))):
		return math.Inf(1), geom.Vec3{}
	case distance == x:
		return distance, geom.Vec3{X: -math.Copysign(1, ray.X)}
	case distance == y:
		return distance, geom.Vec3{Y: -math.Copysign(1, ray.Y)}
	}
	return distance, geom.Vec3{Z: -math.Copysign(1, ray.Z)}
}

// trace returns the color and distance of the surface that ray hits in the empty room, and whether it is the floor.
func (s *Scene) trace(origin, ray geom.Vec3) (color ycbcr, distance float64, isFloor bool) {
	back, side := s.Length/max(ray.Z, 0), s.Width/2/math.Abs(ray.X)
	ground := origin.Y / max(-ray.Y, 0)
	distance = min(back, side, ground)
	var nearestBlock *Block
	var normal geom.Vec3
	for i := range s.Furniture {
		if d, n := s.Furniture[i].intersect(origin, ray); d < distance {
			distance, normal, nearestBlock = d, n, &s.Furniture[i]
		}
	}
	p := origin.Add(ray.Mul(distance))
	switch {
	case nearestBlock != nil:
		return nearestBlock.Color.ycbcr().scale(diffuseLight(normal) + 0.02*hashNoise((p.X+p.Z)*25, (p.Y+p.Z)*25)), distance, false
	case distance == ground:
		return s.floorColor(p), distance, true
	case distance == back:
		return wallColor(p.X, p.Y), distance, false
	}
	return wallColor(p.Z+s.Width, p.Y).scale(0.88), distance, false
}

// floorColor is gray boards, darker under furniture and along the back wall.
func (s *Scene) floorColor(p geom.Vec3) ycbcr {
	const boardWidth, boardLength = 0.22, 1.4
	board := p.X / boardWidth
	along := p.Z/boardLength + hashNoise(board, 0)
	light := 1 + 0.05*hashNoise(board, along) + 0.02*hashNoise(board*6, along*5)
	if board-math.Floor(board) < 0.05 {
		light *= 0.88
	}
	gap := s.Length - p.Z
	for _, b := range s.Furniture {
		gap = min(gap, 0.15*b.Min.Y+max(b.Min.X-p.X, p.X-b.Max.X, b.Min.Z-p.Z, p.Z-b.Max.Z, 0))
	}
	return Color(0xb5ada0).ycbcr().scale(light * lerp(0.75, 1, smoothstep(gap/0.3)))
}

// wallColor is wallpaper with a baseboard, a window and a painting; u is the position along the wall.
func wallColor(u, height float64) ycbcr {
	// insetDistance is the distance from the point to the rectangle's border, negative outside.
	insetDistance := func(left, right, bottom, top float64) float64 {
		return min(u-left, right-u, height-bottom, top-height)
	}
	window, painting := insetDistance(-2.5, -0.9, 1, 2.2), insetDistance(1, 2.1, 1.3, 2)
	switch {
	case height < 0.12:
		return Color(0xeeeeea).ycbcr()
	case window > 0.06 && math.Abs(u+1.7) > 0.025 && height < 1.35+0.08*math.Sin(5*u):
		return Color(0x93b98a).ycbcr()
	case window > 0.06 && math.Abs(u+1.7) > 0.025:
		return Color(0xb4d6f0).ycbcr()
	case window > 0:
		return Color(0xf6f6f3).ycbcr()
	case painting > 0.04 && height < 1.62+0.12*math.Sin(7*u):
		return Color(0x4f7f8c).ycbcr()
	case painting > 0.04:
		return Color(0xe9e6d2).ycbcr()
	case painting > 0:
		return Color(0x3b3b40).ycbcr()
	}
	return Color(0xcfd8d4).ycbcr().scale(0.92 + 0.025*min(height, 3) + 0.015*math.Sin(30*u) + 0.008*hashNoise(u*20, height*20))
}
