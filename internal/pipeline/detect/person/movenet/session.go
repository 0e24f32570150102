package movenet

import (
	"fmt"

	"github.com/stance/stance/internal/nn"
)

// Keypoint is a joint's position in input pixels, and its confidence from 0 to 1.
type Keypoint struct{ X, Y, Score float32 }

// Pose is one person. The box is in input pixels, and may extend beyond the image.
type Pose struct {
	Score                    float32
	Left, Top, Right, Bottom float32
	Keypoints                [KeypointCount]Keypoint
}

// cell is a position in the heads.
type cell struct{ y, x int }

// Session runs a model on one goroutine. It allocates only when an input is larger or more crowded than any before.
type Session struct {
	backbone    *nn.Session
	sparseHeads [headCount]*nn.Session

	peaks   []cell
	centers []cell // of poses
	poses   []Pose
	heatmap heatmap
}

// NewSession returns a session with its own buffers.
func (m *Model) NewSession() *Session {
	s := &Session{backbone: m.backbone.NewSession()}
	for i, program := range m.sparseHeads {
		if program != nil {
			s.sparseHeads[i] = program.NewSession()
		}
	}
	return s
}

// Detect returns up to MaxPoses people with a score of at least minScore, by descending score. rgb is packed, and
// width and height are positive multiples of SizeMultiple, with at most 1.5 million pixels; otherwise Detect panics.
// The next call reuses the result.
func (s *Session) Detect(rgb []byte, width, height int, minScore float32) []Pose {
	if width%SizeMultiple != 0 || height%SizeMultiple != 0 || len(rgb) < 3*width*height {
		panic(fmt.Sprintf("movenet: image must have sides that are multiples of %d and 3 bytes per pixel, got %dx%d with %d bytes",
			SizeMultiple, width, height, len(rgb)))
	}
	input := s.backbone.ResizeInput(0, height, width)
	for i, value := range rgb[:len(input)] {
		input[i] = float32(value)
	}
	mustRun(s.backbone)
	s.findPeaks(minScore)
	s.decodeBoxes()
	s.decodeKeypoints()
	return s.poses
}

// mustRun panics on an invalid image size. Load has excluded the other causes of an error.
func mustRun(session *nn.Session) {
	if err := session.Run(); err != nil {
		panic("movenet: " + err.Error())
	}
}

func (s *Session) getFeatures() *nn.Tensor { return s.backbone.Output(0) }

func (s *Session) getCenterLogits() *nn.Tensor { return s.backbone.Output(1) }

// evaluateHead returns the channels of a head for each of cells. They are valid until that head is evaluated again.
func (s *Session) evaluateHead(head int, cells []cell) []float32 {
	if len(cells) == 0 {
		return nil
	}
	features, session := s.getFeatures(), s.sparseHeads[head]
	channels := features.Channels
	patches := session.ResizeInput(0, patchSize*len(cells), patchSize)
	clear(patches)
	for i, c := range cells {
		top, left := c.y-patchSize/2, c.x-patchSize/2
		start, end := max(left, 0), min(left+patchSize, features.Width)
		for y := max(top, 0); y < min(top+patchSize, features.Height); y++ {
			row := features.Data[y*features.Width*channels:]
			copy(patches[((i*patchSize+y-top)*patchSize+start-left)*channels:], row[start*channels:end*channels])
		}
	}
	mustRun(session)
	return session.Output(0).Data
}
