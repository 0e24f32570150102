// Package muon is Jordan's Muon optimizer: gradient descent with Nesterov momentum and orthogonalized updates.
package muon

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/kernel/wide"
)

// Optimizer trains one weight matrix. The zero value is ready.
type Optimizer struct {
	momentum             []float32
	gram, factor, vector []float32 // buffers of orthogonalize
}

// Step moves weights against gradient, which it then clears. Both are row-major matrices with the given column count.
func (o *Optimizer) Step(weights, gradient []float32, columns int, learningRate float64) {
	const beta, weightDecay = 0.9, 0.02
	const epsilon = 1e-12 // keeps the momentum of unused weights from becoming subnormal, which is slow
	if o.momentum == nil {
		o.momentum, o.vector = make([]float32, len(weights)), make([]float32, max(len(weights)/columns, columns))
		o.gram, o.factor = make([]float32, columns*columns), make([]float32, columns*columns)
	}
	normalize(gradient) // so that no batch dominates the momentum
	for i, g := range gradient {
		o.momentum[i] = beta*o.momentum[i] + g + epsilon
		gradient[i] = g + beta*o.momentum[i]
	}
	o.orthogonalize(gradient, columns)
	for i, g := range gradient {
		weights[i] -= float32(learningRate) * (g + weightDecay*weights[i])
	}
	clear(gradient)
}

// orthogonalize brings the singular values of x near 1, by the Newton-Schulz iteration X ← X·(a + b·XᵀX + c·(XᵀX)²).
func (o *Optimizer) orthogonalize(x []float32, columns int) {
	const a, b, c, iterationCount = 3.4445, -4.775, 2.0315, 4
	rows := len(x) / columns
	normalize(x)
	for range iterationCount {
		clear(o.gram)
		clear(o.factor)
		for j := range columns {
			for i := range rows {
				o.vector[i] = x[i*columns+j]
			}
			wide.MulAdd(o.gram[j*columns:][:columns], o.vector[:rows], x)
		}
		for j := range columns {
			factor, gram := o.factor[j*columns:][:columns], o.gram[j*columns:][:columns]
			wide.MulAdd(factor, gram, o.gram)
			for k := range factor {
				factor[k] = b*gram[k] + c*factor[k]
			}
			factor[j] += a
		}
		for row := range slices.Chunk(x, columns) {
			copy(o.vector, row)
			clear(row)
			wide.MulAdd(row, o.vector[:columns], o.factor)
		}
	}
}

// normalize scales values to a Euclidean norm of 1.
func normalize(values []float32) {
	sum := float32(1e-20)
	for _, v := range values {
		sum += v * v
	}
	scale := float32(1 / math.Sqrt(float64(sum)))
	for i := range values {
		values[i] *= scale
	}
}
