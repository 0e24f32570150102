package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stance/stance/internal/algo/hungarian"
	"github.com/stance/stance/internal/geom"
)

// minTrackIoU is MOTChallenge's threshold for a match.
const minTrackIoU = 0.5

// boxesByID holds the boxes of one frame.
type boxesByID map[int]geom.Box

// truthFrame is a frame of gt.txt.
type truthFrame struct {
	boxes   boxesByID
	ignored []int
}

func scoreTracks(ctx context.Context, c *Clip, m metrics) error {
	text, err := c.readText(tracksFile)
	if err != nil {
		return err
	}
	truth, err := parseTracks(text)
	if err != nil {
		return fmt.Errorf("%s: %w", c.path(tracksFile), err)
	}
	observed, err := c.observe(ctx)
	if err != nil {
		return err
	}
	m[c.shortName+".mota"], m[c.shortName+".idf1"] = computeTrackMetrics(truth, observed)
	return nil
}

// parseTracks reads MOTChallenge's text, by frame.
func parseTracks(text string) (map[int]truthFrame, error) {
	frames := make(map[int]truthFrame)
	for i, line := range strings.Split(text, "\n") {
		if strings.Trim(line, ", \t") == "" {
			continue
		}
		cells := strings.Split(line, ",")
		v := [7]float64{6: 1}
		for k := range v {
			var err error
			if k < len(cells) {
				v[k], err = strconv.ParseFloat(strings.TrimSpace(cells[k]), 64)
			}
			if err != nil || len(cells) < len(v)-1 || !(v[k] > -1e9 && v[k] < 1e9) {
				return nil, fmt.Errorf("line %d: expected comma-separated numbers: frame, id, left, top, width, height, scored", i+1)
			}
		}
		frame := frames[int(v[0])]
		if frame.boxes == nil {
			frame.boxes = boxesByID{}
		}
		frame.boxes[int(v[1])] = newBox(v[2]-1, v[3]-1, v[4], v[5])
		if v[6] == 0 {
			frame.ignored = append(frame.ignored, int(v[1]))
		}
		frames[int(v[0])] = frame
	}
	return frames, nil
}

// trackScorer counts for MOTA (Bernardin and Stiefelhagen, 2008) and IDF1 (Ristani et al., 2016).
type trackScorer struct {
	errors, truthCount, predictedCount int
	last                               map[int]int        // by true id, the predicted id of its last match
	matchCounts                        map[[2]int]float64 // frames in which a true and a predicted id match
}

func computeTrackMetrics(truth map[int]truthFrame, observed observations) (mota, idf1 ratio) {
	s := trackScorer{last: map[int]int{}, matchCounts: map[[2]int]float64{}}
	labeled := slices.Sorted(maps.Keys(truth))
	for frame := 1; len(labeled) > 0 && frame <= min(labeled[len(labeled)-1], len(observed)); frame++ {
		s.addFrame(truth[frame], observed.at(frame))
	}
	for _, frame := range labeled {
		if frame > len(observed) {
			s.addFrame(truth[frame], nil)
		}
	}
	return ratio{float64(s.truthCount - s.errors), float64(s.truthCount)}, ratio{2 * s.countIdentityMatches(), float64(s.truthCount + s.predictedCount)}
}

func (s *trackScorer) addFrame(labels truthFrame, people []observation) {
	truth, predicted := maps.Clone(labels.boxes), boxesByID{}
	for _, p := range people {
		predicted[p.id] = p.box
	}
	paired := matchBoxes(truth, predicted)
	for _, t := range labels.ignored {
		delete(truth, t)
		delete(predicted, paired[t]) // no predicted id is 0
	}
	s.truthCount, s.predictedCount = s.truthCount+len(truth), s.predictedCount+len(predicted)
	for t, box := range truth {
		for f := range predicted {
			if box.IoU(predicted[f]) >= minTrackIoU {
				s.matchCounts[[2]int{t, f}]++
			}
		}
	}
	for _, t := range slices.Sorted(maps.Keys(truth)) { // a pair that still holds is kept
		if truth[t].IoU(predicted[s.last[t]]) >= minTrackIoU {
			delete(truth, t)
			delete(predicted, s.last[t])
		}
	}
	newMatches := matchBoxes(truth, predicted)
	s.errors += len(truth) + len(predicted) - 2*len(newMatches)
	for t, f := range newMatches {
		if before := s.last[t]; before != 0 && before != f {
			s.errors++
		}
		s.last[t] = f
	}
}

// matchBoxes maximizes the number of matches, and then their IoU.
func matchBoxes(truth, predicted boxesByID) map[int]int {
	const unmatchedCost = 1e4
	return solveAssignment(slices.Sorted(maps.Keys(truth)), slices.Sorted(maps.Keys(predicted)), unmatchedCost, func(t, f int) float64 {
		if overlap := truth[t].IoU(predicted[f]); overlap >= minTrackIoU {
			return 1 - overlap
		}
		return 2 * unmatchedCost
	})
}

// countIdentityMatches returns IDTP: the matches under the best one-to-one assignment of ids for the whole clip.
func (s *trackScorer) countIdentityMatches() (truePositives float64) {
	truthIDs, predictedIDs := map[int]bool{}, map[int]bool{}
	for pair := range s.matchCounts {
		truthIDs[pair[0]], predictedIDs[pair[1]] = true, true
	}
	cost := func(t, f int) float64 { return -s.matchCounts[[2]int{t, f}] }
	for t, f := range solveAssignment(slices.Sorted(maps.Keys(truthIDs)), slices.Sorted(maps.Keys(predictedIDs)), 0, cost) {
		truePositives -= cost(t, f)
	}
	return truePositives
}

func solveAssignment(rows, columns []int, unmatchedCost float64, cost func(row, column int) float64) map[int]int {
	var costs []float64
	for _, row := range rows {
		for _, column := range columns {
			costs = append(costs, cost(row, column))
		}
	}
	pairs := make(map[int]int)
	for r, c := range new(hungarian.Solver).Solve(costs, len(rows), len(columns), unmatchedCost) {
		if c != hungarian.None {
			pairs[rows[r]] = columns[c]
		}
	}
	return pairs
}
