package depth

import (
	"math"

	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// StandsOut reports whether the depth mostly increases beyond the ends of runs. It is continuous
// around newly revealed background, such as the wall behind a person who has left.
func StandsOut(runs []mask.Run, d *state.Depth) bool {
	balance := 0
	for _, run := range runs {
		row := d.Row(int(run.Y))
		for _, edge := range [2][2]int32{{run.Left, run.Left - 1}, {run.Right - 1, run.Right}} {
			if uint(edge[1]) >= uint(len(row)) || row[edge[1]] == 0 {
				continue
			}
			if step, minStep := int(row[edge[1]])-int(row[edge[0]]), noiseAt(row[edge[0]])/2; step > minStep {
				balance++
			} else if step > -minStep {
				balance--
			}
		}
	}
	return balance >= 0
}

// IsFragmented reports whether runs has more runs per row than a body, as sensor noise has.
func IsFragmented(runs []mask.Run) bool {
	const maxRunsPerRow = 3
	return len(runs) > maxRunsPerRow*int(runs[len(runs)-1].Y-runs[0].Y+1)
}

// HasHeadAndShoulders tests whether runs, at depth mm, has the height and the head and chest widths of an upright adult.
func HasHeadAndShoulders(runs []mask.Run, depth float64, camera state.Camera) bool {
	mmPerColumn, mmPerRow := depth/camera.Focal.X, depth/camera.Focal.Y
	top, bottom := int(runs[0].Y), int(runs[len(runs)-1].Y)+1
	meanWidth := func(from, to float64) float64 {
		initial, last := top+int(from/mmPerRow), top+int(to/mmPerRow)
		pixels := 0
		for _, run := range runs {
			if int(run.Y) >= initial && int(run.Y) <= last {
				pixels += run.Len()
			}
		}
		return float64(pixels) / float64(last-initial+1) * mmPerColumn
	}
	inRange := func(v, low, high float64) bool { return v >= low && v <= high }
	head, chest := meanWidth(50, 170), meanWidth(380, 600)
	return inRange(float64(bottom-top)*mmPerRow, 520, 2100) && inRange(head, 100, 260) && inRange(chest, math.Max(1.5*head, 260), 800)
}
