package nn

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/stance/stance/internal/nn/microkernel"
)

// Constant is an array of weights. It refers to the caller's memory until Compile returns, so that a model is
// converted one layer at a time. The zero value is empty.
type Constant struct {
	floats []float32
	halves []byte
}

// Float32s returns a constant with the given values.
func Float32s(values []float32) Constant { return Constant{floats: values} }

// Float16s returns a constant whose values are little-endian IEEE 754 half-precision numbers.
func Float16s(data []byte) Constant { return Constant{halves: data} }

// Len returns the number of values.
func (c Constant) Len() int { return len(c.floats) + len(c.halves)/2 }

// Values returns a copy of the values.
func (c Constant) Values() []float32 { return c.decode(microkernel.Portable, new([]float32)) }

// decode writes the values to *buffer, and returns it.
func (c Constant) decode(kernels *microkernel.Set, buffer *[]float32) []float32 {
	values := resizeBuffer(buffer, c.Len())
	copy(values, c.floats)
	kernels.ConvertHalves(values[len(c.floats):], c.halves)
	return values
}

// IsFinite reports whether no value is infinite or NaN.
func (c Constant) IsFinite() bool {
	// Incrementing an exponent of all ones carries into the sign bit. A word holds four halves.
	const exponents, ones, signs = 0x7c00_7c00_7c00_7c00, 0x0400_0400_0400_0400, 0x8000_8000_8000_8000
	var tail [8]byte
	wordBytes := len(c.halves) &^ 7
	copy(tail[:], c.halves[wordBytes:])
	carries := binary.LittleEndian.Uint64(tail[:])&exponents + ones
	for data := c.halves; len(data) >= 8; data = data[8:] {
		carries |= binary.LittleEndian.Uint64(data)&exponents + ones
	}
	return carries&signs == 0 && !slices.ContainsFunc(c.floats, func(v float32) bool { return math.IsNaN(float64(v * 0)) })
}
