package tfjs_test

import (
	_ "embed"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance/internal/nn"
	"github.com/stance/stance/internal/nn/tfjs"
)

//go:embed testdata/model.json
var modelJSON string

func encodeWeights() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, struct {
		Mean            float32
		Factors         [2]int32
		Kernel          [2]uint16
		Bias, Depthwise [2]float32
	}{2, [2]int32{2, 2}, [2]uint16{0x3c00, 0xb800}, [2]float32{1, 4}, [2]float32{10, 100}}) // the kernel is 1, -0.5
	return data
}

// runModel returns the output for the 2x2 image 3, 4, 5, 7.
func runModel(graphJSON string, weights []byte) ([]float32, error) {
	var graph nn.Graph
	importer, err := tfjs.NewImporter(&graph, []byte(graphJSON), weights)
	if err != nil {
		return nil, err
	}
	input := graph.Input(1)
	importer.Bind("input", input)
	output, err := importer.Import("output")
	if err != nil {
		return nil, err
	}
	image := &nn.Tensor{Height: 2, Width: 2, Channels: 1, Data: []float32{3, 4, 5, 7}}
	program, err := graph.Compile(nn.Options{Inputs: []*nn.Value{input}, Outputs: []*nn.Value{output}, Calibration: []*nn.Tensor{image}})
	if err != nil {
		return nil, err
	}
	session := program.NewSession()
	copy(session.ResizeInput(0, image.Height, image.Width), image.Data)
	err = session.Run()
	return session.Output(0).Data, err
}

func TestImportedModelRuns(t *testing.T) {
	// scaled is 2, 4, 6, 10; expanded is (3, 3), (5, 2), (6, 1), (6, 0); filtered is (30, 300).
	expected := []float32{33, 303, 35, 302, 36, 301, 36, 300}
	if actual, err := runModel(modelJSON, encodeWeights()); err != nil || !slices.Equal(actual, expected) {
		t.Errorf("got %v and error %v, expected %v", actual, err, expected)
	}
}

func requireError(t *testing.T, graphJSON string, weights []byte, message string) {
	t.Helper()
	if _, err := runModel(graphJSON, weights); err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v, expected one line with %q", err, message)
	}
}

func TestInvalidGraphGetsItsCause(t *testing.T) {
	for _, test := range []struct{ original, replacement, message string }{
		{modelJSON, "<!DOCTYPE html>\n", "invalid graph JSON"},
		{modelJSON[500:], "", "unexpected EOF"},
		{`"node"`, `"layers"`, "not a TensorFlow.js graph model"},
		{`"name": "scaled"`, `"name": "other"`, `node "expanded": node "scaled" is missing`},
		{`"name": "bias"`, `"name": "other"`, `weight "bias" is missing`},
		{`"AddV2"`, `"Einsum"`, `node "output": operator "Einsum" is unsupported`},
		{`["cast", "mean"]`, `["output", "mean"]`, "cycle"},
		{`["cast", "mean"]`, `["cast"]`, "needs 2 inputs, got 1"},
		{`["cast", "mean"]`, `["cast", "factors"]`, `must be float32 or float16, got "int32"`},
		{`["cast", "mean"]`, `["cast", "depthwise"]`, "must vary only by channel"},
		{`"DT_FLOAT"`, `"DT_INT32"`, `cast to "DT_INT32"`},
		{`"float16"`, `"float8"`, `unsupported type "float8"`},
		{`[1, 1, 1, 2]`, `[1, 1, 2, 1]`, "kernel shape must be"},
		{`[1, 1, 1, 2]`, `[1, -1, -1, 2]`, "invalid shape"},
		{`[1, 1, 1, 2]`, `[4294967296, 4294967296, 1, 2]`, "truncated"},
		{`"2", "2"`, `"2", "1"`, "strides must be"},
		{`"2", "2"`, `"0", "0"`, "stride 0 must be"},
		{`"2", "2"`, `"1", "1"`, "same shape"},
		{`"dilations": {"list": {"i": ["1", "1"`, `"dilations": {"list": {"i": ["1", "2"`, "dilations"},
		{`"U0FNRQ=="`, `"RVhQTElDSVQ="`, `padding "EXPLICIT"`},
		{`"TkhXQw=="`, `"TkNIVw=="`, `data_format "NCHW"`},
		{`"UmVsdTY="`, `"RWx1"`, `fused operator "Elu"`},
		{`{"b": false}`, `{"b": true}`, "align_corners"},
		{`["filtered", "size"]`, `["filtered", "factors"]`, "the size must be"},
	} {
		requireError(t, strings.Replace(modelJSON, test.original, test.replacement, 1), encodeWeights(), test.message)
	}
}

func TestInvalidWeightsGetTheirCause(t *testing.T) {
	weights := encodeWeights()
	for size := range weights {
		requireError(t, modelJSON, weights[:size], "weight data is truncated")
	}
	requireError(t, modelJSON, append(weights, 0), "has 33 bytes, but the manifest lists 32")
	weights[13] = 0x7c
	requireError(t, modelJSON, weights, `weight "kernel" is corrupt`)
}

func FuzzImport(f *testing.F) {
	f.Add(modelJSON, encodeWeights())
	f.Fuzz(func(t *testing.T, graphJSON string, weights []byte) {
		if _, err := runModel(graphJSON, weights); err != nil && strings.ContainsAny(err.Error(), "\r\n") {
			t.Errorf("the error has several lines: %q", err)
		}
	})
}
