package osc

import (
	"fmt"
	"math"
)

// Options configures a Sender. Its YAML keys are those of a camera's osc_options in stance serve.
type Options struct {
	// MinCutoff is the One Euro filter's cutoff frequency at rest, in Hz. Lower is smoother; 0 disables the filter.
	// Nil selects DefaultMinCutoff.
	MinCutoff *float64 `yaml:"min_cutoff"`
	// Beta raises the cutoff with speed, in Hz per frame width or height per second. Higher has less lag.
	// Nil selects DefaultBeta.
	Beta *float64 `yaml:"beta"`
	// Floor is empty, or the four points that calibrate /stance/floor.
	Floor []FloorPoint `yaml:"floor"`
}

// With these defaults, a point that crosses the frame in two seconds lags by 14 ms.
const (
	DefaultMinCutoff = 1.5
	DefaultBeta      = 20
)

// Check validates the options.
func (o *Options) Check() error {
	filter := o.filterParams()
	if !(filter.minCutoff >= 0 && filter.beta >= 0) || math.IsInf(filter.minCutoff+filter.beta, 0) {
		return fmt.Errorf("the minimum cutoff and beta must be finite and not negative, got %v and %v", filter.minCutoff, filter.beta)
	}
	_, err := newHomography(o.Floor)
	return err
}

func (o *Options) filterParams() oneEuroParams {
	params := oneEuroParams{DefaultMinCutoff, DefaultBeta}
	if o.MinCutoff != nil {
		params.minCutoff = *o.MinCutoff
	}
	if o.Beta != nil {
		params.beta = *o.Beta
	}
	return params
}
