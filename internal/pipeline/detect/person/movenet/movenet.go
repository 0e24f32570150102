// Package movenet finds people and their keypoints with MoveNet MultiPose Lightning.
package movenet

import (
	"fmt"

	"github.com/stance/stance/internal/nn"
	"github.com/stance/stance/internal/nn/tfjs"
)

const (
	// KeypointCount is the number of keypoints of a pose. They are in COCO order.
	KeypointCount = 17
	// SizeMultiple divides the width and height of every input.
	SizeMultiple = 32

	outputStride = 4 // input pixels per cell of the heads
	patchSize    = 3 // side of the cells that a head reads for one cell

	nodePrefix   = "StatefulPartitionedCall/"
	featuresNode = nodePrefix + "center_net_mobile_net_v2fpn_feature_extractor/model_1/re_lu_2/Relu"
)

// The heads. Coordinates are in cells, with y before x.
const (
	centerHead     = iota // logit of a person's center
	boxSizeHead           // at the center
	boxOffsetHead         // from the center's cell to the box's center
	regressionHead        // from the center's cell to each keypoint
	heatmapHead           // logit of each keypoint
	refinementHead        // from a keypoint's cell to the keypoint
	headCount
)

var heads = [headCount]struct {
	node     string
	channels int
}{
	centerHead:     {"center_0/conv2d_4", 1},
	boxSizeHead:    {"box_scale_0/conv2d_5", 2},
	boxOffsetHead:  {"box_offset_0/conv2d_6", 2},
	regressionHead: {"kpt_regress_0/conv2d_8", 2 * KeypointCount},
	heatmapHead:    {"kpt_heatmap_0/conv2d_7", KeypointCount},
	refinementHead: {"kpt_offset_0/conv2d_9", 2 * KeypointCount},
}

// Model is the compiled network. It is immutable, so all analyzers in a process can share it.
type Model struct {
	backbone    *nn.Program            // from the image to the features and the center head
	sparseHeads [headCount]*nn.Program // from patches of the features to each other head
}

// Load compiles a TensorFlow.js model from its model.json and its joined weight shards. It retains neither.
func Load(graphJSON, weights []byte) (*Model, error) {
	return load(graphJSON, weights, nn.Options{Calibration: []*nn.Tensor{nn.DrawCalibrationImage(96, 255)}})
}

func load(graphJSON, weights []byte, options nn.Options) (*Model, error) {
	var graph nn.Graph
	importer, err := tfjs.NewImporter(&graph, graphJSON, weights)
	if err != nil {
		return nil, err
	}
	image := graph.Input(3)
	importer.Bind("input", image)
	features, err := importer.Import(featuresNode)
	if err != nil {
		return nil, err
	}
	m := &Model{}
	for i, head := range heads {
		output, err := importer.Import(nodePrefix + head.node + "/BiasAdd")
		if err != nil {
			return nil, err
		}
		if i == centerHead {
			options.Inputs, options.Outputs = []*nn.Value{image}, []*nn.Value{features, output}
			m.backbone, err = graph.Compile(options)
		} else {
			m.sparseHeads[i], err = graph.Compile(nn.Options{
				Inputs: []*nn.Value{features}, Outputs: []*nn.Value{output}, Patches: true, Kernels: options.Kernels,
			})
		}
		if err != nil {
			return nil, fmt.Errorf("head %s: %w", head.node, err)
		}
	}
	if err := m.checkShapes(); err != nil {
		return nil, err
	}
	return m, nil
}

// checkShapes verifies the shapes that Detect relies on, with sides that are odd and even multiples of SizeMultiple.
func (m *Model) checkShapes() error {
	const height, width = SizeMultiple, 2 * SizeMultiple
	s := m.NewSession()
	s.backbone.ResizeInput(0, height, width)
	if err := s.backbone.InferShapes(); err != nil {
		return err
	}
	expected := nn.Shape{Height: height / outputStride, Width: width / outputStride, Channels: s.getFeatures().Channels}
	if actual := s.getFeatures().Shape; actual != expected {
		return fmt.Errorf("the features of a %dx%d image must have shape %v, got %v", height, width, expected, actual)
	}
	for i, head := range heads {
		output := s.getCenterLogits()
		if i != centerHead {
			session := s.sparseHeads[i]
			session.ResizeInput(0, 4*patchSize, patchSize)
			if err := session.InferShapes(); err != nil {
				return fmt.Errorf("head %s: %w", head.node, err)
			}
			output, expected.Height, expected.Width = session.Output(0), 4, 1
		}
		if expected.Channels = head.channels; output.Shape != expected {
			return fmt.Errorf("head %s must have shape %v, got %v", head.node, expected, output.Shape)
		}
	}
	return nil
}
