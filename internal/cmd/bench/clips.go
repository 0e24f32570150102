//go:build linux

package main

import (
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"

	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/internal/synth/testclip"
)

const rate = 25

func scenes() []string { return []string{"empty", "near", "crowd"} }

func sizes() []image.Point { return []image.Point{{176, 144}, {640, 480}, {1920, 1080}, {3840, 2160}} }

func sizeName(size image.Point) string { return fmt.Sprintf("%dx%d", size.X, size.Y) }

// frameCountAt keeps the raw video of a large size to about a gigabyte.
func frameCountAt(size image.Point) int { return min(500, 8e8/(size.X*size.Y)) }

// newScene returns twenty seconds of a scene, or more.
func newScene(name string) *synth.Scene {
	s := synth.New()
	switch name {
	case "empty":
		s.AddPerson(synth.PresetAppearance(0)).Wait(20)
	case "near":
		s.AddPerson(synth.PresetAppearance(1)).Enter(synth.Left, 3).WalkTo(0.6, 3).Turn(synth.FacingCamera).Wave(4).
			WalkTo(-0.6, 3.2).Squat().Wait(2).Stand().WalkTo(0.3, 3).Turn(synth.FacingCamera).Wave(8)
	default:
		for i := range 8 {
			side, x, z := [...]synth.Direction{synth.Left, synth.Right}[i%2], float64(2-4*(i%2)), 4+0.3*float64(i)
			s.AddPerson(synth.PresetAppearance(i)).Wait(0.4*float64(i)).Enter(side, z).WalkTo(x, z).WalkTo(-x, z).
				WalkTo(x, z).WalkTo(-x, z).WalkTo(0, z)
		}
	}
	return s
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// source is the file that a scene's clips are made from.
func (b *bench) source(name string) string {
	link := name + ".source"
	if _, err := os.Stat(b.path(link)); err == nil {
		return link
	}
	if footage := *b.footage[name]; footage != "" {
		must(os.Symlink(mustGet(filepath.Abs(footage)), b.path(link)))
	} else {
		must(atomicfile.Write(b.path(link), func(w io.Writer) error { return testclip.Encode(w, newScene(name), 640, 480, rate) }))
	}
	return link
}

// encode makes clip.mp4, in H.264 as a camera would. Short footage is repeated.
func (b *bench) encode(name string, size image.Point, frames int) {
	b.runFFmpeg(fmt.Sprintf("-stream_loop -1 -i %s -an -vf setpts=N/%d/TB,scale=%s,setsar=1 -r %[2]d -frames:v %[4]d -pix_fmt yuv420p -preset veryfast clip.mp4",
		b.source(name), rate, sizeName(size), frames))
}

// makeClips makes clip.mp4 and the same frames as clip.y4m, and returns their number.
func (b *bench) makeClips(name string, size image.Point) int {
	b.encode(name, size, frameCountAt(size))
	b.runFFmpeg("-i clip.mp4 clip.y4m")
	return frameCountAt(size)
}
