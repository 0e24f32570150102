package arms

import "math/bits"

// load writes the network's input. Each square sees the 8x8 cells around it: each cell of skin, the
// other layers in blocks of 2x2, and also where the square is.
func (a *Activations) load(v *Input) {
	in := a.Maps[0]
	a.Squares = a.Squares[:0]
	clear(in)
	clear(a.active[:])
	for i := range Grid * Grid {
		x, y := i%Grid, i/Grid
		square, outside := SquareIndex(x, y), v.Outside.window(x, y)
		if own := uint64(0x3c3c3c3c) << 16; outside&own == own {
			continue
		}
		a.Squares = append(a.Squares, square)
		for index := range inputMaps {
			a.active[square+index*MapSize] = true
		}
		skin := v.Skin.window(x, y)
		unpackBits(in.At(square), uint32(skin))
		unpackBits(in.At(square+MapSize), uint32(skin>>32))
		third, fourth := in.At(square+2*MapSize), in.At(square+3*MapSize)
		pool(third, v.Body.window(x, y))
		pool(third[16:], v.Moving.window(x, y))
		pool(fourth, v.Changed.window(x, y))
		for j, part := range [...]uint64{0x0f0f0f0f0f0f0f0f, 0xf0f0f0f0f0f0f0f0, 0xffffffff, 0xffffffff << 32, 0xffff << 24} {
			fourth[16+j] = float32(bits.OnesCount64(outside&part)) / 32
		}
		position := SquareCenter(square)
		for j, coordinate := range [...]float64{position.X / 2, position.Y/2 - 1, max(position.X, -position.X) - 2, min(max(position.X, -1), 1), min(position.Y, 1.5)} {
			fourth[21+j] = float32(coordinate)
		}
	}
}

// window is the 8x8 cells around a square, a byte for each row.
func (l *BitPlane) window(x, y int) (cells uint64) {
	const margin = (8 - squareSide) / 2
	for i := range 8 {
		if row := y*squareSide - margin + i; uint(row) < Side {
			cells |= l[row] << margin >> (x * squareSide) & 0xff << (8 * i)
		}
	}
	return cells
}

func unpackBits(dst []float32, cells uint32) {
	for i := range dst[:32] {
		dst[i] = [...]float32{0, 1}[cells>>i&1]
	}
}

// pool writes the fraction of cells that is set in each of a window's 16 blocks.
func pool(dst []float32, window uint64) {
	for i := range dst[:16] {
		dst[i] = float32(bits.OnesCount64(window>>(i/4*16+i%4*2)&0x303)) / 4
	}
}
