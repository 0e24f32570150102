package video

import (
	"testing"
)

func TestConcealmentTracker(t *testing.T) {
	lines := map[rune]string{
		'e': "[h264 @ 0x1] [info] concealing 30 DC, 30 AC, 30 MV errors in P frame",
		'i': "[h264 @ 0x1] [info] concealing 30 DC, 30 AC, 30 MV errors in I frame",
		'r': "[hevc @ 0x1] [error] Could not find ref with POC 7",
		's': "[h264 @ 0x1] [error] SEI type 5 size 732 truncated at 712",
	}
	// K and P are key and predicted frames, and each x in expected is a corrupt one.
	for log, expected := range map[string]string{"KPePPKP": "..xx..", "KPiKPKP": "..xx..", "rrKPP": "...", "KPrKPP": "..x..", "sKsPsP": "..."} {
		var tracker concealmentTracker
		got := ""
		for _, event := range log {
			if line, isLine := lines[event]; isLine {
				tracker.parseLine([]byte(line))
			} else {
				got += map[bool]string{false: ".", true: "x"}[tracker.nextFrame(event == 'K')]
			}
		}
		if got != expected {
			t.Errorf("%s: got %s, expected %s", log, got, expected)
		}
	}
}
