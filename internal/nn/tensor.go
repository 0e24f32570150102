package nn

import (
	"fmt"
	"unsafe"

	"github.com/stance/stance/internal/nn/microkernel"
)

const (
	panelWidth = microkernel.PanelWidth

	// maxElements limits a tensor to 256 MB, and keeps the kernels' 32-bit offsets valid.
	maxElements = 1 << 26
)

// Shape is the dimensions of a tensor. A vector has Height and Width 1.
type Shape struct{ Height, Width, Channels int }

// Size returns the number of elements.
func (s Shape) Size() int { return s.Height * s.Width * s.Channels }

func (s Shape) String() string { return fmt.Sprintf("%dx%dx%d", s.Height, s.Width, s.Channels) }

func (s Shape) validate() error {
	if min(s.Height, s.Width, s.Channels) < 1 || float64(s.Height)*float64(s.Width)*float64(s.Channels) > maxElements {
		return fmt.Errorf("tensor shape %v must have 1 to %d elements", s, maxElements)
	}
	return nil
}

// Tensor is a dense array: the element at (y, x, c) is Data[(y*Width+x)*Channels+c].
type Tensor struct {
	Shape
	Data []float32
}

// Pixel returns the channels at (y, x).
func (t *Tensor) Pixel(y, x int) []float32 { return t.Data[(y*t.Width+x)*t.Channels:][:t.Channels] }

// getRows returns the data of rows top to bottom-1.
func (t *Tensor) getRows(top, bottom int) []float32 {
	return t.Data[top*t.Width*t.Channels : bottom*t.Width*t.Channels]
}

// resizeBuffer sets the length of *buffer to count, and returns it. Its content is undefined. The memory starts at a
// cache line, and has capacity for panelWidth more elements, because the kernels access whole panels.
func resizeBuffer[T float32 | int32 | int8 | uint8](buffer *[]T, count int) []T {
	const cacheLineSize = 64
	if cap(*buffer) < count+panelWidth {
		memory := make([]T, count+panelWidth+cacheLineSize)
		*buffer = memory[-uintptr(unsafe.Pointer(&memory[0]))%cacheLineSize/unsafe.Sizeof(memory[0]):]
	}
	*buffer = (*buffer)[:count]
	return *buffer
}

// fillOffsets sets *buffer to start + y*rowStride + x*columnStride for each position of a grid.
func fillOffsets(buffer *[]int32, start, rows, rowStride, columns, columnStride int) {
	offsets := resizeBuffer(buffer, rows*columns)
	for y := range rows {
		row, offset := offsets[y*columns:][:columns], start+y*rowStride
		for x := range row {
			row[x] = int32(offset)
			offset += columnStride
		}
	}
}

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }
