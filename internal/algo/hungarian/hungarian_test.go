package hungarian

import (
	"math"
	"math/rand/v2"
	"testing"
)

const limit = 6

// bruteForceCost tries every assignment of the rows. taken has a bit for each column in use.
func bruteForceCost(cost []float64, rows, columns int, taken uint) float64 {
	if rows == 0 {
		return 0
	}
	best := limit + bruteForceCost(cost[columns:], rows-1, columns, taken)
	for c := range columns {
		if taken>>c&1 == 0 {
			best = min(best, cost[c]+bruteForceCost(cost[columns:], rows-1, columns, taken|1<<c))
		}
	}
	return best
}

func TestSolveIsOptimal(t *testing.T) {
	var solver Solver
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows, columns := random.IntN(6), random.IntN(6)
		cost := make([]float64, rows*columns)
		for i := range cost {
			if cost[i] = float64(random.IntN(14)); cost[i] > 9 {
				cost[i] = math.Inf(1)
			}
		}
		total, taken := 0.0, map[int]bool{}
		for row, column := range solver.Solve(cost, rows, columns, limit) {
			switch {
			case column == None:
				total += limit
			case taken[column]:
				t.Fatalf("seed %d: column %d is assigned twice", seed, column)
			default:
				total, taken[column] = total+cost[row*columns+column], true
			}
		}
		if expected := bruteForceCost(cost, rows, columns, 0); total != expected {
			t.Fatalf("seed %d: total %v, expected %v", seed, total, expected)
		}
	}
}
