package camera

import (
	"image"
	"math"

	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

const demoWidth, demoHeight, demoRate = 512, 288, 10

// demoSource plays the built-in scene forever.
type demoSource struct {
	renderer *synth.Renderer
	duration float64
	frames   int
}

func newDemoSource() *demoSource {
	s := synth.Demo()
	return &demoSource{renderer: s.Renderer(demoWidth, demoHeight), duration: s.Duration()}
}

func (d *demoSource) Read() (video.Frame, error) {
	now := float64(d.frames) / demoRate
	d.frames++
	frame, _ := d.renderer.Render(math.Mod(now, d.duration))
	frame.Time = now
	return frame, nil
}

func (d *demoSource) Info() video.Info {
	return video.Info{Size: image.Pt(demoWidth, demoHeight), FPS: demoRate}
}

func (d *demoSource) Close() error { return nil }
