package parts

// rankList orders patches by one criterion of Girondel et al.: the lower the key, the better.
type rankList struct {
	weight int
	keys   [maxPatches]float64
}

const (
	maxPatches = 8
	// rankDepth is the number of ranks that earn points.
	rankDepth = 3
)

// patchSet has bit i set for patch i.
type patchSet uint

func (s patchSet) has(i int) bool { return s>>i&1 != 0 }

// selectByRank returns the candidate with the greatest weighted sum of ranks, or -1 if there is none.
func selectByRank(candidates patchSet, lists ...*rankList) int {
	winner, maxPoints := -1, -1
	for i := range maxPatches {
		if !candidates.has(i) {
			continue
		}
		points := 0
		for _, l := range lists {
			points += l.weight * max(rankDepth-l.rankOf(i, candidates), 0)
		}
		if points > maxPoints {
			winner, maxPoints = i, points
		}
	}
	return winner
}

// rankOf is the number of candidates that come before patch i.
func (l *rankList) rankOf(i int, candidates patchSet) (rank int) {
	for j, key := range l.keys {
		if candidates.has(j) && key < l.keys[i] {
			rank++
		}
	}
	return rank
}
