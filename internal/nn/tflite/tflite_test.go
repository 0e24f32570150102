package tflite

import (
	"encoding/json/v2"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/model/modeltest"
	"github.com/stance/stance/internal/nn"
)

// testdata/record_reference.py has the same input and the same choice of output elements.
func TestHolisticNetworksMatchLiteRT(t *testing.T) {
	const sampleCount = 24
	var references map[string][][]float64
	data, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &references); err != nil {
		t.Fatal(err)
	}
	for _, file := range modeltest.Load(t, model.Holistic) {
		name := filepath.Base(file.Path)
		m, err := Import(file.Data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		program, err := m.Graph.Compile(nn.Options{Inputs: []*nn.Value{m.Input}, Outputs: m.Outputs})
		if err != nil || len(m.Outputs) != len(references[name]) {
			t.Fatalf("%s: got %d outputs and error %v, expected %d outputs", name, len(m.Outputs), err, len(references[name]))
		}
		session := program.NewSession()
		input := session.ResizeInput(0, m.InputShape.Height, m.InputShape.Width)
		for i := range input {
			y, x, c := i/3/m.InputShape.Width, i/3%m.InputShape.Width, i%3
			input[i] = float32((x*x/97+y*(c+2)+x*y/61)%256) / 255
		}
		if err := session.Run(); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, reference := range references[name] {
			output := session.Output(i).Data
			for k, expected := range reference {
				if actual := float64(output[k*(len(output)-1)/(sampleCount-1)]); !(math.Abs(actual-expected) <= 1e-3*max(1, math.Abs(expected))) {
					t.Errorf("%s: sample %d of output %d is %v, expected %v", name, k, i, actual, expected)
				}
			}
		}
	}
}

// checkImport fails unless data gives a program or a one-line error.
func checkImport(t *testing.T, data []byte) error {
	m, err := Import(data)
	if err == nil {
		var program *nn.Program
		if program, err = m.Graph.Compile(nn.Options{Inputs: []*nn.Value{m.Input}, Outputs: m.Outputs}); err == nil {
			session := program.NewSession()
			session.ResizeInput(0, 128, 128)
			err = session.InferShapes()
		}
	}
	if err != nil && (strings.Contains(err.Error(), "\n") || len(err.Error()) > 400) {
		t.Fatalf("the error is not one line: %v", err)
	}
	return err
}

func TestImportRejectsOtherAndTruncatedFiles(t *testing.T) {
	data := modeltest.Load(t, model.Holistic)[model.HolisticHandRecrop].Data
	for _, test := range []struct {
		data     []byte
		expected string
	}{
		{nil, "not a TensorFlow Lite model"},
		{[]byte("<!DOCTYPE html>"), "not a TensorFlow Lite model"},
		{data[:8], "truncated or corrupt"},
		{data[:len(data)/2], "truncated or corrupt"},
	} {
		if err := checkImport(t, test.data); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%d bytes: got error %v, expected %q", len(test.data), err, test.expected)
		}
	}
}

func TestImportSurvivesCorruptBytes(t *testing.T) {
	original := modeltest.Load(t, model.Holistic)[model.HolisticHandRecrop].Data
	rng, errorCount := rand.New(rand.NewPCG(1, 1)), 0
	for range 300 {
		data := slices.Clone(original)
		for range 20 {
			data[rng.IntN(len(data))] = byte(rng.IntN(256) >> rng.IntN(8))
		}
		if checkImport(t, data) != nil {
			errorCount++
		}
	}
	if errorCount == 0 {
		t.Error("no corrupt file was rejected")
	}
}

func FuzzImport(f *testing.F) {
	f.Add(modeltest.Load(f, model.Holistic)[model.HolisticHandRecrop].Data)
	f.Fuzz(func(t *testing.T, data []byte) { _ = checkImport(t, data) })
}
