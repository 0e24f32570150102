package main

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/internal/synth/testclip"
)

// renderGestureDepth is raw depth of someone who holds their arms out from 0.5 to 2 s, and up from 2.5 to 4 s.
func renderGestureDepth(appearance int) (data []byte) {
	arms := func(direction geom.Vec3) [2]synth.Limb {
		return [2]synth.Limb{{Upper: direction, Lower: direction}, {Upper: direction, Lower: direction}}
	}
	s := synth.New()
	s.Camera, s.Depth = synth.Camera{Height: 1.3, Tilt: 5, FieldOfView: 58.5}, true
	s.AddPerson(synth.PresetAppearance(appearance)).At(0, 3.2).Facing(synth.FacingCamera).
		Gesture(arms(geom.Vec3{X: 1}), 0.5).Wait(1.5).Gesture(arms(geom.Vec3{X: 0.5, Y: 1}), 0.5).Wait(1.5)
	for frame := range s.Renderer(160, 120).Frames(10) {
		data, _ = binary.Append(data, binary.LittleEndian, frame.Depth.Pix)
	}
	return data
}

func TestTrainAndNamePoses(t *testing.T) {
	const reading = " --depth-size 160x120 --fps 10"
	dir, list := t.TempDir(), "label,depth,start,end\n"
	for appearance := range 3 {
		testclip.Write(t, dir, fmt.Sprintf("lists/clips/%d.raw", appearance), renderGestureDepth(appearance))
		if appearance > 0 {
			list += fmt.Sprintf("cross,clips/%d.raw,0.6,2\ncheer,clips/%[1]d.raw,2.6,\n", appearance)
		}
	}
	testclip.Write(t, dir, "lists/poses.csv", list)
	stance(t, dir, "train lists/poses.csv -o model"+reading).expect(0, "4 of 4", "1  cheer  2  .  .", "2 poses by euclidean on shape")
	lines := strings.Split(stance(t, dir, "analyze --depth lists/clips/0.raw --poses model --json - --render out.y4m"+reading).expect(0).out.String(), "\n")
	if !strings.Contains(lines[15], `"pose":"cross"`) || !strings.Contains(lines[35], `"pose":"cheer"`) || !strings.Contains(lines[35], `"z":`) {
		t.Errorf("got\n%s\n%s", lines[15], lines[35])
	}
	stance(t, dir, "train lists/poses.csv -o model --classifier c4.5 --features grid"+reading).expect(0, "by c4.5 on grid")

	model := string(testclip.Read(t, dir, "model"))
	for row, expected := range map[string]string{
		"wave,clips/9.raw":    "line 6: clips/9.raw: no such file",
		"wave,clips/1.raw,60": "line 6: nobody is seen",
		"wave,poses.csv":      "line 6: ",
		",clips/1.raw":        "line 6: label is empty",
	} {
		testclip.Write(t, dir, "lists/bad.csv", list+row)
		stance(t, dir, "train lists/bad.csv -o model"+reading).expect(1, expected)
	}
	if temporaryFiles, _ := filepath.Glob(filepath.Join(dir, ".stance*")); len(temporaryFiles) > 0 || string(testclip.Read(t, dir, "model")) != model {
		t.Errorf("a failure changed the model, or left %v", temporaryFiles)
	}
	stance(t, dir, "train lists/poses.csv -o lists/clips/1.raw").expect(2, "would change the input")
	stance(t, dir, "train lists/poses.csv -o model --classifier svm").expect(2, "use one of")

	testclip.Write(t, dir, "walk.y4m", testclip.Walk())
	stance(t, dir, "analyze walk.y4m --poses model").expect(1, "trained with depth")
	testclip.Write(t, dir, "model", model[:len(model)/2])
	stance(t, dir, "analyze walk.y4m --poses model").expect(1, "model: the pose model is damaged")
}
