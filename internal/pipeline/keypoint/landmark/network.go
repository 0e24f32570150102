package landmark

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/nn"
)

// network runs one program on square crops.
type network struct {
	session *nn.Session
	size    int    // side of the input
	region  region // of the latest run
	rgb     []byte
}

func (m *Model) newNetwork(index int) network {
	size := m.inputSizes[index]
	return network{session: m.programs[index].NewSession(), size: size, rgb: make([]byte, 3*size*size)}
}

// unitLevels maps a byte to the networks' input range.
var unitLevels = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i) / 255
	}
	return table
}()

// run computes the outputs for a region of src. If erased is not nil, that hand is painted over.
func (n *network) run(src *source, r region, erased *hand) {
	n.region = r
	src.getWindow(r, n.size).Sample(n.rgb, src.image, src.fullRange)
	if erased != nil {
		n.eraseHand(erased)
	}
	input := n.session.ResizeInput(0, n.size, n.size)[:len(n.rgb)]
	for i, level := range n.rgb {
		input[i] = unitLevels[level]
	}
	if err := n.session.Run(); err != nil {
		panic("landmark: " + err.Error()) // the input has the size that the file declares
	}
}

func (n *network) getOutput(index int) []float32 { return n.session.Output(index).Data }

// toImage maps a position in the latest crop to the image.
func (n *network) toImage(x, y float32) geom.Point {
	return n.region.toImage(float64(x)/float64(n.size)-0.5, float64(y)/float64(n.size)-0.5)
}

// decodePoints fills points from the first output, which starts with x, y and z for each, stride values apart.
func (n *network) decodePoints(points []Point, stride int, depthScale, score float64) {
	for i := range points {
		v := n.getOutput(0)[i*stride:]
		points[i] = Point{n.toImage(v[0], v[1]), float64(v[2]) * depthScale * n.region.size / float64(n.size), score}
	}
}
