// Package hungarian solves the linear assignment problem.
package hungarian

import (
	"math"
	"slices"
)

// None marks a row that has no column.
const None = -1

// Solver solves assignment problems by shortest augmenting paths (Kuhn and Munkres).
// The zero value is ready, and reuses its memory.
type Solver struct {
	rowPotential, columnPotential, distance []float64
	rowOf, predecessor, columnOf            []int
	visited                                 []bool
}

// Solve returns the column of each row, valid until the next call. cost[r*columns+c] is the cost of a pair,
// and limit is the cost of leaving a row unassigned, so no costlier pair is made.
func (s *Solver) Solve(cost []float64, rows, columns int, limit float64) []int {
	// Each row has a dummy column of its own after the real ones. The last column is where paths start.
	totalColumns := columns + rows
	s.rowPotential, s.columnPotential = resizeAndFill(s.rowPotential, rows, 0), resizeAndFill(s.columnPotential, totalColumns+1, 0)
	s.rowOf, s.predecessor = resizeAndFill(s.rowOf, totalColumns+1, None), resizeAndFill(s.predecessor, totalColumns, None)
	for row := range rows {
		s.augment(row, totalColumns, func(r, c int) float64 {
			switch {
			case c < columns:
				return cost[r*columns+c]
			case c == columns+r:
				return limit
			}
			return math.Inf(1)
		})
	}
	s.columnOf = resizeAndFill(s.columnOf, rows, None)
	for c, r := range s.rowOf[:columns] {
		if r != None {
			s.columnOf[r] = c
		}
	}
	return s.columnOf
}

// augment assigns row a column, reassigning others along the shortest augmenting path.
func (s *Solver) augment(row, start int, cost func(r, c int) float64) {
	s.distance, s.visited = resizeAndFill(s.distance, start, math.Inf(1)), resizeAndFill(s.visited, start+1, false)
	current := start
	for s.rowOf[start] = row; s.rowOf[current] != None; {
		s.visited[current] = true
		r, next, step := s.rowOf[current], None, math.Inf(1)
		for c := range start {
			if s.visited[c] {
				continue
			}
			if d := cost(r, c) - s.rowPotential[r] - s.columnPotential[c]; d < s.distance[c] {
				s.distance[c], s.predecessor[c] = d, current
			}
			if s.distance[c] < step {
				next, step = c, s.distance[c]
			}
		}
		for c, visited := range s.visited {
			if visited {
				s.rowPotential[s.rowOf[c]] += step
				s.columnPotential[c] -= step
			} else {
				s.distance[c] -= step
			}
		}
		current = next
	}
	for ; current != start; current = s.predecessor[current] {
		s.rowOf[current] = s.rowOf[s.predecessor[current]]
	}
}

func resizeAndFill[T any](s []T, n int, value T) []T {
	s = slices.Grow(s[:0], n)[:n]
	for i := range s {
		s[i] = value
	}
	return s
}
