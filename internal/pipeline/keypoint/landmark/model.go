package landmark

import (
	"fmt"

	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/nn"
	"github.com/stance/stance/internal/nn/tflite"
)

const networkCount = 4

// networkSpecs are indexed like the files of model.Holistic, whose checksums fix the shapes.
var networkSpecs = [networkCount]struct {
	outputs []int // of the file; the rest of the graph is not computed
	// calibrationSize is the side of the calibration image. It is 0 for the networks without ReLU6, which stay in float32.
	calibrationSize int
}{
	model.HolisticBody:       {[]int{0, 1, 3}, 256}, // landmarks, presence, heatmap
	model.HolisticHand:       {[]int{0, 1, 2}, 128}, // landmarks, presence, handedness
	model.HolisticHandRecrop: {[]int{0}, 0},         // center and a point towards the wrist
	model.HolisticFace:       {[]int{0, 1}, 0},      // landmarks, presence logit
}

// Model is the compiled networks. It is immutable, so all analyzers in a process can share it.
type Model struct {
	programs   [networkCount]*nn.Program
	inputSizes [networkCount]int
}

// Load compiles the files of model.Holistic. It does not retain them.
func Load(files []model.File) (*Model, error) {
	m := &Model{}
	for i, spec := range networkSpecs {
		imported, err := tflite.Import(files[i].Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", files[i].Path, err)
		}
		options := nn.Options{Inputs: []*nn.Value{imported.Input}}
		for _, index := range spec.outputs {
			options.Outputs = append(options.Outputs, imported.Outputs[index])
		}
		if spec.calibrationSize > 0 {
			options.Calibration = []*nn.Tensor{nn.DrawCalibrationImage(spec.calibrationSize, 1)}
		}
		if m.programs[i], err = imported.Graph.Compile(options); err != nil {
			return nil, fmt.Errorf("%s: %w", files[i].Path, err)
		}
		m.inputSizes[i] = imported.InputShape.Width
	}
	return m, nil
}
