// Package kalman is the Kalman filter of Girondel et al. Its ten states are the four sides of a person's box, the four
// of the face's, and one velocity that moves them all. The two axes are independent, so each has five states.
// Measurements are applied one at a time, and a state without one keeps its prediction.
package kalman

import (
	"math"

	"github.com/stance/stance/internal/geom"
)

// Params holds the noise levels as standard deviations, in body lengths.
type Params struct {
	// SideNoise is the process noise of each side, per √s: limbs swing and postures change.
	SideNoise float64
	// AccelerationNoise is the process noise of the horizontal velocity, per s per √s. The vertical one is half of it,
	// because the floor is foreshortened.
	AccelerationNoise float64
	// InitialSpeed is the uncertainty of a new track's velocity, per s.
	InitialSpeed float64
}

// Target selects one of the filter's two boxes.
type Target int

// The boxes. Each value is the index of the box's first state on an axis.
const (
	Body Target = 0
	Face Target = 2
)

const velocityIndex, stateCount = 4, 5

// Filter tracks one person.
type Filter struct{ x, y axisFilter }

// New returns a filter at rest on box, whose sides have the standard deviation sigma.
func New(box geom.Box, sigma float64, params *Params) (f Filter) {
	f.Reset(Body, box, sigma)
	f.x.reset(velocityIndex, 0, params.InitialSpeed*box.LongSide())
	f.y.reset(velocityIndex, 0, params.InitialSpeed*box.LongSide())
	return f
}

// Predict advances the state by dt seconds.
func (f *Filter) Predict(dt float64, params *Params) {
	size := f.Box().LongSide()
	f.x.predict(dt, params.SideNoise*size, params.AccelerationNoise*size)
	f.y.predict(dt, params.SideNoise*size, params.AccelerationNoise*size/2)
}

// Update applies a measured box whose sides have the standard deviation sigma.
func (f *Filter) Update(target Target, box geom.Box, sigma float64) {
	f.UpdateSides(target, box, [4]float64{sigma, sigma, sigma, sigma})
}

// UpdateSides is Update with a standard deviation for each of left, top, right and bottom. An infinite one has no effect.
func (f *Filter) UpdateSides(target Target, box geom.Box, sigmas [4]float64) {
	f.x.update(int(target), box.Left, sigmas[0])
	f.x.update(int(target)+1, box.Right, sigmas[2])
	f.y.update(int(target), box.Top, sigmas[1])
	f.y.update(int(target)+1, box.Bottom, sigmas[3])
}

// UpdateVelocity applies a measured velocity with the standard deviation sigma.
func (f *Filter) UpdateVelocity(velocity geom.Point, sigma float64) {
	f.x.update(velocityIndex, velocity.X, sigma)
	f.y.update(velocityIndex, velocity.Y, sigma)
}

// Reset moves a box without changing the velocity.
func (f *Filter) Reset(target Target, box geom.Box, sigma float64) {
	f.x.reset(int(target), box.Left, sigma)
	f.x.reset(int(target)+1, box.Right, sigma)
	f.y.reset(int(target), box.Top, sigma)
	f.y.reset(int(target)+1, box.Bottom, sigma)
}

// SetVelocity replaces the velocity and keeps its uncertainty.
func (f *Filter) SetVelocity(velocity geom.Point) {
	f.x.state[velocityIndex], f.y.state[velocityIndex] = velocity.X, velocity.Y
}

// Box is the estimate of the body's box.
func (f *Filter) Box() geom.Box {
	return geom.Box{Left: f.x.state[Body], Right: f.x.state[Body+1], Top: f.y.state[Body], Bottom: f.y.state[Body+1]}
}

// Velocity is in pixels per second.
func (f *Filter) Velocity() geom.Point {
	return geom.Point{X: f.x.state[velocityIndex], Y: f.y.state[velocityIndex]}
}

// PositionStddev is the standard deviation of the body's left and bottom sides.
func (f *Filter) PositionStddev() geom.Point {
	return geom.Point{X: math.Sqrt(f.x.covariance[Body][Body]), Y: math.Sqrt(f.y.covariance[Body+1][Body+1])}
}

type axisFilter struct {
	state      [stateCount]float64
	covariance [stateCount][stateCount]float64
}

func (f *axisFilter) reset(i int, value, sigma float64) {
	for j := range stateCount {
		f.covariance[i][j], f.covariance[j][i] = 0, 0
	}
	f.state[i], f.covariance[i][i] = value, sigma*sigma
}

// predict is x = Ax and P = APAᵀ + Q, where A adds velocity*dt to every side.
func (f *axisFilter) predict(dt, sideNoise, velocityNoise float64) {
	p := &f.covariance
	p[velocityIndex][velocityIndex] += velocityNoise * velocityNoise * dt
	for i := range velocityIndex {
		f.state[i] += f.state[velocityIndex] * dt
		for j := range stateCount {
			p[i][j] += p[velocityIndex][j] * dt
		}
	}
	for j := range velocityIndex {
		for i := range stateCount {
			p[i][j] += p[i][velocityIndex] * dt
		}
		p[j][j] += sideNoise * sideNoise * dt
	}
}

// update applies the scalar Kalman update for measurement z of state i, with standard deviation sigma:
// K = P[:,i]/(P[i][i]+sigma²), x += K(z-x[i]), P -= K·P[i,:].
func (f *axisFilter) update(i int, z, sigma float64) {
	row := f.covariance[i]
	weight, innovation := 1/(row[i]+sigma*sigma), z-f.state[i]
	for j := range stateCount {
		gain := row[j] * weight
		f.state[j] += gain * innovation
		for k := range stateCount {
			f.covariance[j][k] -= gain * row[k]
		}
	}
}
