package main

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/algo/muon"
	"github.com/stance/stance/internal/algo/rng"
	"github.com/stance/stance/internal/kernel/wide"
	"github.com/stance/stance/internal/pipeline/keypoint/arms"
)

const channels = arms.Channels

// trainer trains a network by backpropagation.
type trainer struct {
	network, gradient, transposed arms.Network
	optimizers                    []muon.Optimizer
	activations                   arms.Activations
	// The gradient of the loss at a layer's output, and at its input.
	outputGradient, inputGradient arms.FeatureMap
	byChannel                     []float32
}

// newTrainer starts the middle layers near the identity, so that the deep network learns as a residual one would.
func newTrainer(random rng.Source) *trainer {
	l := &trainer{
		network: arms.NewNetwork(), gradient: arms.NewNetwork(), transposed: arms.NewNetwork(),
		outputGradient: make(arms.FeatureMap, arms.MapSize*channels), inputGradient: make(arms.FeatureMap, arms.MapSize*channels),
	}
	l.optimizers = make([]muon.Optimizer, len(l.network))
	for k, layer := range l.network {
		middle, gain := k > 0 && k < len(l.network)-1, 0.3
		if k == 0 {
			gain = 1.4
		}
		for i := range layer.Weights {
			layer.Weights[i] = float32(random.Normal(0, gain/math.Sqrt(float64(len(layer.Taps)*channels))))
		}
		for i := 0; middle && i < channels; i++ {
			layer.Tap(len(layer.Taps) / 2)[i*channels+i]++
		}
	}
	l.transpose()
	return l
}

func (l *trainer) transpose() {
	for k, layer := range l.network {
		for t := range layer.Taps {
			transpose(l.transposed[k].Tap(t), layer.Tap(t))
		}
	}
}

// transpose transposes src, which has one column per channel, into dst.
func transpose(dst, src []float32) {
	rows := len(src) / channels
	for row := range rows {
		for column, v := range src[row*channels:][:channels] {
			dst[column*rows+row] = v
		}
	}
}

// accumulateSample adds one sample's gradient, and returns its loss.
func (l *trainer) accumulateSample(e *sample) (loss float64) {
	l.network.Forward(&l.activations, &e.Input)
	clear(l.outputGradient)
	for arm := range 2 {
		loss += e.computeLoss(arm, &l.activations, l.outputGradient)
	}
	for k := range slices.Backward(l.network) {
		l.accumulateWeightGradient(&l.gradient[k], l.activations.Maps[k])
		if k > 0 {
			l.backpropagate(&l.transposed[k], l.activations.Maps[k])
		}
	}
	return loss
}

// accumulateWeightGradient adds to a layer's gradient.
func (l *trainer) accumulateWeightGradient(gradient *arms.Convolution, in arms.FeatureMap) {
	first, end := l.activations.Squares[0], l.activations.Squares[len(l.activations.Squares)-1]+1
	gradients, squares := l.outputGradient[first*channels:end*channels], len(in)/channels
	l.byChannel = slices.Grow(l.byChannel[:0], len(in))[:len(in)]
	transpose(l.byChannel, in)
	for t, tap := range gradient.Taps {
		for i := range channels {
			wide.MulAdd(gradient.Tap(t)[i*channels:][:channels], l.byChannel[i*squares+first+tap:][:end-first], gradients)
		}
	}
	for square := first; square < end; square++ {
		wide.MulAdd(gradient.Bias(), []float32{1}, l.outputGradient.At(square))
	}
}

// backpropagate propagates the gradient to a layer's input, and through the ReLU before it.
func (l *trainer) backpropagate(transposed *arms.Convolution, in arms.FeatureMap) {
	clear(l.inputGradient)
	for _, square := range l.activations.Squares {
		gradients := l.inputGradient.At(square)
		for t, tap := range transposed.Taps {
			if l.activations.IsActive(square - tap) {
				wide.MulAdd(gradients, l.outputGradient.At(square-tap), transposed.Tap(t))
			}
		}
		for j, v := range in.At(square) {
			active := uint32(-int32(math.Float32bits(v)) >> 31)
			gradients[j] = math.Float32frombits(math.Float32bits(gradients[j]) & active)
		}
	}
	l.outputGradient, l.inputGradient = l.inputGradient, l.outputGradient
}

func (l *trainer) update(rate float64) {
	for k, layer := range l.network {
		l.optimizers[k].Step(layer.Weights, l.gradient[k].Weights, channels, rate)
	}
	l.transpose()
}
