package arms

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/geom"
)

// Hand is the position of a hand, in face widths from the center of the face.
type Hand struct {
	Found    bool
	Position geom.Point
}

// costTable has a cost for each pair of candidates. Costs are negative log probabilities.
type costTable [candidateCount][candidateCount]float64

// Tracker tracks two hands by the Viterbi recursion over pairs of candidates, so a hand keeps its side
// through ambiguous frames. The zero value is ready.
type Tracker struct {
	activations       Activations
	current, previous [2][candidateCount]candidate
	costs             costTable
	started           bool
}

// Update returns the hand of the arm on the image's left, and that of the other. seconds is the time since the last call.
func (t *Tracker) Update(v *Input, seconds float64) (hands [2]Hand) {
	loadNetwork().Forward(&t.activations, v)
	t.previous, t.current = t.current, [2][candidateCount]candidate{t.activations.findCandidates(0), t.activations.findCandidates(1)}
	if seconds = max(seconds, 0.01); t.started {
		t.applyTransition(0, seconds)
		t.applyTransition(1, seconds)
	}
	t.started = true
	// Consecutive frames are correlated, so the evidence is weighted by time.
	best := t.observe(min(seconds, 0.1) * 30)
	minCost := t.costs[best[0]][best[1]]
	for i := range candidateCount {
		for j := range candidateCount {
			t.costs[i][j] -= minCost
		}
	}
	for arm, choice := range best {
		hands[arm] = Hand{choice != absent, t.current[arm][choice].position}
	}
	return hands
}

// observe adds the observation cost of each pair of candidates, and returns the cheapest pair.
func (t *Tracker) observe(weight float64) (best [2]int) {
	for i, a := range t.current[0] {
		for j, b := range t.current[1] {
			var cost float64
			switch {
			case i != absent && j != absent:
				cost = pairCost(a, b)
				cost -= (1 - params.SideEvidenceWeight) * max(cost-pairCost(t.findOwnCandidate(0, b), t.findOwnCandidate(1, a)), 0)
			case i != j:
				cost = a.cost() + b.cost() + params.AbsentCost
			default:
				cost = a.cost() + b.cost() + 2*params.AbsentCost
			}
			if t.costs[i][j] += weight * cost; t.costs[i][j] < t.costs[best[0]][best[1]] {
				best = [2]int{i, j}
			}
		}
	}
	return best
}

func (c candidate) cost() float64 { return -math.Log(c.probability + params.MinProbability) }

func pairCost(first, second candidate) float64 {
	const minDistance = 0.5 // face widths
	crossed, shared := min(max(first.position.X-second.position.X, 0), 1), max(1-first.position.Dist(second.position)/minDistance, 0)
	return first.cost() + second.cost() + params.CrossCost*crossed + params.OverlapCost*shared
}

// findOwnCandidate returns the candidate of arm at the position of other, which is the other arm's.
func (t *Tracker) findOwnCandidate(arm int, other candidate) candidate {
	const mergeRadius = 0.4 // face widths
	for _, c := range t.current[arm][absent+1:] {
		if c.position.Dist(other.position) < mergeRadius {
			return c
		}
	}
	return candidate{position: other.position}
}

// applyTransition advances one hand, whose candidates are the rows of costs, to its new candidates. It transposes costs.
func (t *Tracker) applyTransition(arm int, seconds float64) {
	var next costTable
	for to := range candidateCount {
		now, minCost := &t.current[arm][to], math.Inf(1)
		for from, old := range t.previous[arm] {
			cost, velocity := 0.0, geom.Point{}
			if from != absent && to != absent {
				cost, velocity = computeMotionCost(old, now.position, seconds)
			} else if from != to {
				cost = params.VisibilityChangeCost
			}
			if sum := cost + slices.Min(t.costs[from][:]); sum < minCost {
				minCost, now.velocity = sum, velocity
			}
			for other, before := range t.costs[from] {
				if from == 0 || before+cost < next[other][to] {
					next[other][to] = before + cost
				}
			}
		}
	}
	t.costs = next
}

// computeMotionCost returns the cost of a move and its velocity. The velocity is predicted, so two hands that meet pass each other.
func computeMotionCost(from candidate, to geom.Point, seconds float64) (cost float64, velocity geom.Point) {
	const jitter, typicalSpeed, inertia = 0.2, 9, 0.7 // face widths, face widths per second, and a fraction
	expected := from.position.Add(from.velocity.Mul(inertia * min(seconds, 0.2)))
	distance := expected.Dist(to) / (jitter + typicalSpeed*seconds)
	if cost = params.MotionCost * distance * distance / (1 + distance); cost >= params.MaxMotionCost {
		return params.MaxMotionCost, geom.Point{}
	}
	return cost, to.Sub(from.position).Mul(1 / seconds)
}
