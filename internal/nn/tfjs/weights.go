package tfjs

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/stance/stance/internal/nn"
)

// weight is an entry of the weights manifest.
type weight struct {
	Name         string `json:"name"`
	Shape        []int  `json:"shape"`
	Type         string `json:"dtype"`
	Quantization struct {
		Type string `json:"dtype"`
	} `json:"quantization"`

	data []byte
}

var elementSizes = map[string]int{"float32": 4, "int32": 4, "float16": 2, "uint16": 2, "uint8": 1, "bool": 1}

func (w *weight) getStoredType() string { return cmp.Or(w.Quantization.Type, w.Type) }

// indexWeights divides data among the entries of the manifest, which are stored in order without gaps.
func indexWeights(d *document, data []byte) (map[string]*weight, error) {
	weights, offset := map[string]*weight{}, 0
	for _, group := range d.Manifest {
		for i := range group.Weights {
			w := &group.Weights[i]
			size := float64(elementSizes[w.getStoredType()]) // a product of integers could overflow
			if size == 0 {
				return nil, fmt.Errorf("weight %q has the unsupported type %q", w.Name, w.getStoredType())
			}
			for _, dimension := range w.Shape {
				if dimension < 0 {
					return nil, fmt.Errorf("weight %q has the invalid shape %v", w.Name, w.Shape)
				}
				size = min(size*float64(dimension), math.MaxInt64)
			}
			if size > float64(len(data)-offset) {
				return nil, fmt.Errorf("weight data is truncated: %d bytes end inside weight %q", len(data), w.Name)
			}
			w.data, weights[w.Name] = data[offset:][:int(size)], w
			offset += len(w.data)
		}
	}
	if offset != len(data) {
		return nil, fmt.Errorf("weight data has %d bytes, but the manifest lists %d", len(data), offset)
	}
	return weights, nil
}

// getConstant returns the values and the shape of a floating-point weight.
func (im *Importer) getConstant(name string) (nn.Constant, []int, error) {
	w, ok := im.weights[name]
	if !ok {
		return nn.Constant{}, nil, fmt.Errorf("weight %q is missing", name)
	}
	var constant nn.Constant
	switch w.getStoredType() {
	case "float16":
		constant = nn.Float16s(w.data)
	case "float32":
		values := make([]float32, len(w.data)/4)
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(w.data[4*i:]))
		}
		constant = nn.Float32s(values)
	default:
		return constant, nil, fmt.Errorf("weight %q must be float32 or float16, got %q", name, w.getStoredType())
	}
	if !constant.IsFinite() {
		return constant, nil, fmt.Errorf("weight %q is corrupt: a value is infinite or NaN", name)
	}
	return constant, w.Shape, nil
}
