package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stance/stance/internal/synth/testclip"
)

// The labels are stance's own results, so the figures are known exactly.
func TestEvalScoresLabeledClips(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "clips/hall-1/video.mp4", testclip.Read(t, testclip.Convert(t, testclip.Walk(), "-preset ultrafast", "x.mp4")))
	stance(t, dir, "analyze clips/hall-1/video.mp4 --masks clips/hall-1/truth.mkv --mot clips/hall-1/gt.txt").expect(0)
	end := float64(testclip.Frames()) / testclip.Rate
	testclip.Write(t, dir, "clips/hall-1/postures.csv", fmt.Sprintf("\uFEFFStart;End;Posture\r\n%.1f;%.1f;Lying\r\n%.1f;99;standing\r\n", end-0.4, end-0.3, end-0.3))
	testclip.Write(t, dir, "clips/hall-1/labels.csv", "start,end,label\n1,2,falling\n")
	testclip.Write(t, dir, "clips/hall-1/boxes.csv", "frame,left,top,width,height\n1,0,0,9,9\n")
	got := stance(t, dir, "eval clips").expect(0).out.String()
	expected := `masks.f 1.000,tracks.hall.idf1 1.000,tracks.hall.mota 1.000,presence.f 0.000,postures.answered 0.750,postures.balanced 0.500,` +
		`postures.lying 0.000,postures.overall 0.750,postures.standing 1.000,falls.sensitivity 0.000,`
	if got != strings.ReplaceAll(expected, ",", "\n") {
		t.Error(got)
	}
	stance(t, dir, "eval clips --suite masks --night").expect(0, "masks.f 0.")
	stance(t, dir, "eval clips --suite parts").expect(1, "no clip has parts.csv")
	testclip.Write(t, dir, "clips/hall-1/postures.csv", "start,end,posture\n")
	stance(t, dir, "eval clips --suite postures").expect(1, "no clip has labels")
	testclip.Write(t, dir, "clips/hall-1/postures.csv", "start,end,posture\n1,2,kneeling\n")
	stance(t, dir, "eval clips/hall-1 --suite postures").expect(1, `postures.csv: line 2: the posture "kneeling"`)
}
