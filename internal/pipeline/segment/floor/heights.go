package floor

import (
	"github.com/stance/stance/internal/imgproc/blob"
	"github.com/stance/stance/internal/pipeline/state"
)

const (
	binSize           = 10   // mm
	binCount          = 300  // up to 3 m
	samplesPerOutlier = 200  // the highest sample in this many may be an outlier
	samplesPerBody    = 1000 // about
)

// Measure returns the maximum and the mean height of a silhouette above a known plane, in meters.
func Measure(d *state.Depth, plane state.Plane, b *blob.Blob) (top, mean float64) {
	var histogram [binCount]int32
	var count, sum int
	stride := 1 + b.Area/samplesPerBody
	skip := 0
	for _, run := range b.Runs {
		row := d.Row(int(run.Y))
		x := int(run.Left) + skip
		for ; x < int(run.Right); x += stride {
			if row[x] == 0 {
				continue
			}
			bin := min(max(int(plane.Height(d.Point(x, int(run.Y)))/binSize), 0), binCount-1)
			histogram[bin]++
			count, sum = count+1, sum+bin
		}
		skip = x - int(run.Right)
	}
	if count == 0 {
		return 0, 0
	}
	bin := binCount - 1
	for above := histogram[bin]; int(above) <= count/samplesPerOutlier; above += histogram[bin] {
		bin--
	}
	const metersPerBin = binSize / 1000.0
	return float64(bin+1) * metersPerBin, (float64(sum)/float64(count) + 0.5) * metersPerBin
}
