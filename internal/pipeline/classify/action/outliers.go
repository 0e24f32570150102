package action

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/kernel/wide"
)

// similarityRadius is the distance within which two frames count as equal: the same cells, or a hand 15 cm apart.
func (f Features) similarityRadius() float64 {
	switch f {
	case Grid:
		return gridGain
	case Shape:
		return 12
	default:
		return 28
	}
}

// sampleStats compares a frame with those of the other clips.
type sampleStats struct {
	// common is set when most other poses have such a frame too.
	common bool
	// outlierScore is the distance to its own pose over that to the nearest other, and 0 for a pose with one clip.
	outlierScore float64
}

// relabelOutliers moves to "no pose" the frames that are common to most poses, such as the standing before and after
// a wave, and the outliers (Wilson's editing, by clip). If the common frames have their own label, they move to it.
func (set *dataset) relabelOutliers(radius float64, onlyCommon bool) {
	noPose := byte(set.classCount - 1)
	stats, members := set.computeSampleStats(radius), make([][]sampleStats, noPose)
	for i, class := range set.classes {
		members[class] = append(members[class], stats[i])
	}
	neutralClass, maxValue := noPose, params.NeutralFraction
	neutral, limits := make([]bool, noPose), make([]float64, noPose)
	for class, own := range members {
		var fraction float64
		fraction, limits[class] = summarizeClass(own)
		if neutral[class] = fraction > params.NeutralFraction; fraction > maxValue {
			neutralClass, maxValue = byte(class), fraction
		}
	}
	for i, class := range set.classes {
		switch {
		case neutral[class]:
		case stats[i].common:
			set.classes[i] = neutralClass
		case !onlyCommon && stats[i].outlierScore > limits[class]:
			set.classes[i] = noPose
		}
	}
}

// summarizeClass returns the fraction of a class's frames that are common, and the score from which one is an outlier.
func summarizeClass(own []sampleStats) (common, limit float64) {
	var outlierScore []float64
	for _, v := range own {
		if !v.common {
			outlierScore = append(outlierScore, v.outlierScore)
		}
	}
	if len(outlierScore) == 0 {
		return 1, 0
	}
	slices.Sort(outlierScore)
	kept := outlierScore[int((1-params.MaxOutlierFraction)*float64(len(outlierScore)))]
	return 1 - float64(len(outlierScore))/float64(len(own)), max(params.OutlierRatio, kept)
}

func (set *dataset) computeSampleStats(radius float64) []sampleStats {
	stats, squares := make([]sampleStats, len(set.vectors)), make([]uint32, len(set.vectors))
	nearest := make([]uint32, set.classCount-1)
	distance := func(square uint32) float64 { return math.Sqrt(float64(square) + 1) }
	for i, class := range set.classes {
		wide.SquaredDistances(squares, &set.vectors[i], set.vectors)
		for c := range nearest {
			nearest[c] = maxDistance
		}
		for j, d := range squares {
			if c := set.classes[j]; d < nearest[c] && set.clips[j] != set.clips[i] {
				nearest[c] = d
			}
		}
		own := nearest[class]
		nearest[class] = maxDistance
		slices.Sort(nearest)
		typical := distance(nearest[(len(nearest)-2)/2])
		stats[i].common = typical < radius && distance(own) > params.CommonRatio*typical
		if own != maxDistance {
			stats[i].outlierScore = distance(own) / distance(nearest[0])
		}
	}
	return stats
}
