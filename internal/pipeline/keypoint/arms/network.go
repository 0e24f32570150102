package arms

import (
	_ "embed" // for the trained network
	"encoding/binary"
	"math"
	"sync"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/kernel/wide"
)

// The network works on a grid of squares of 4x4 cells, with Channels numbers for each.
const (
	squareSide = 4
	Grid       = Side / squareSide
	Channels   = 32
	// SquareWidth is in face widths.
	SquareWidth = squareSide / CellsPerFace

	maxDilation = 3 // squares between a layer's input and its output
	stride      = Grid + maxDilation
	// MapSize counts the squares of a grid and the empty ones around it.
	MapSize = (Grid+2*maxDilation)*stride + maxDilation
	// inputMaps is the number of grids that hold the first layer's input.
	inputMaps = 4
)

// SquareIndex is the index of the square at (x, y) in a FeatureMap.
func SquareIndex(x, y int) int { return (y+maxDilation)*stride + x + maxDilation }

// SquareCenter is the center of a square, in face widths from the center of the face.
func SquareCenter(square int) geom.Point {
	x, y := square%stride-maxDilation, square/stride-maxDilation
	return CellCenter(x*squareSide+1, y*squareSide+1).Add(geom.Point{X: 0.5 / CellsPerFace, Y: 0.5 / CellsPerFace})
}

// FeatureMap holds the channels of one or more grids, square by square.
type FeatureMap []float32

// At returns the channels of a square.
func (s FeatureMap) At(square int) []float32 { return s[square*Channels:][:Channels] }

// Convolution is a layer: out[square] = bias + Σ in[square+Taps[t]]·weights[t].
type Convolution struct {
	Taps []int
	// Weights are a matrix of Channels columns: Channels rows for each tap, and then the bias.
	Weights []float32
}

// Tap returns the matrix of one tap.
func (c *Convolution) Tap(t int) []float32 {
	return c.Weights[t*Channels*Channels:][:Channels*Channels]
}

// Bias returns the last row.
func (c *Convolution) Bias() []float32 { return c.Weights[len(c.Weights)-Channels:] }

// Network is its layers. All but the last are rectified.
type Network []Convolution

// NewNetwork returns a network whose weights are 0.
func NewNetwork() Network {
	dilatedTaps := func(step int) (taps []int) {
		for i := range 9 {
			taps = append(taps, step*((i/3-1)*stride+i%3-1))
		}
		return taps
	}
	var n Network
	for _, taps := range [][]int{{0, MapSize, 2 * MapSize, 3 * MapSize}, {0}, dilatedTaps(1), dilatedTaps(2), dilatedTaps(maxDilation), dilatedTaps(1), {0}, {0}} {
		n = append(n, Convolution{taps, make([]float32, (len(taps)*Channels+1)*Channels)})
	}
	return n
}

// The last layer has three outputs for each arm, that on the image's left first: the log odds that its hand
// is in this square against its being absent, and the hand's offset from the square's center.
const (
	LogOdds = iota
	OffsetX
	OffsetY
	OutputsPerArm
)

// Activations holds the buffers of a forward pass. The zero value is ready.
type Activations struct {
	// Maps are the input of each layer, and then the output. They are 0 outside Squares.
	Maps []FeatureMap
	// Squares are those that overlap the image. The others are not computed.
	Squares []int
	active  [inputMaps * MapSize]bool
}

// IsActive reports whether a square is among Squares.
func (a *Activations) IsActive(square int) bool { return a.active[square] }

// Output returns a square's outputs for one arm.
func (a *Activations) Output(square, arm int) []float32 {
	return a.Maps[len(a.Maps)-1].At(square)[arm*OutputsPerArm:]
}

// Forward runs the network on v, and stores the results in a.
func (n Network) Forward(a *Activations, v *Input) {
	if a.Maps == nil {
		a.Maps = []FeatureMap{make(FeatureMap, inputMaps*MapSize*Channels)}
		for range n {
			a.Maps = append(a.Maps, make(FeatureMap, MapSize*Channels))
		}
	}
	a.load(v)
	for l := range n {
		n[l].apply(a, a.Maps[l+1], a.Maps[l], l < len(n)-1)
	}
}

func (c *Convolution) apply(a *Activations, out, in FeatureMap, rectify bool) {
	clear(out)
	for _, square := range a.Squares {
		copy(out.At(square), c.Bias())
	}
	for t, tap := range c.Taps {
		weights := c.Tap(t)
		for _, square := range a.Squares {
			if a.active[square+tap] {
				wide.MulAdd(out.At(square), in.At(square+tap), weights)
			}
		}
	}
	for _, square := range a.Squares {
		for sums, j := out.At(square), 0; rectify && j < len(sums); j++ {
			bits := math.Float32bits(sums[j])
			sums[j] = math.Float32frombits(bits &^ uint32(int32(bits)>>31))
		}
	}
}

// weightUnit is 1 in the stored form, which is each weight as a little-endian int16.
const weightUnit = 4096

// Encode returns the stored form.
func (n Network) Encode() (data []byte) {
	for _, layer := range n {
		for _, w := range layer.Weights {
			units := min(max(math.Round(float64(w)*weightUnit), math.MinInt16), math.MaxInt16)
			data = binary.LittleEndian.AppendUint16(data, uint16(int16(units)))
		}
	}
	return data
}

//go:generate go run ../../../cmd/trainarms -o network.bin
//go:embed network.bin
var networkFile []byte

var loadNetwork = sync.OnceValue(func() Network {
	n, data := NewNetwork(), networkFile
	for _, layer := range n {
		for i := range layer.Weights {
			layer.Weights[i], data = float32(int16(binary.LittleEndian.Uint16(data)))/weightUnit, data[2:]
		}
	}
	return n
})
