package config

import (
	"fmt"
	"os"

	"github.com/stance/stance"
)

// DetectorRate is stance.Options.DetectorRate, written as the flag --detector-rate is.
type DetectorRate float64

// UnmarshalText reads auto, all, or inferences per second.
func (r *DetectorRate) UnmarshalText(text []byte) error {
	rate, err := stance.ParseDetectorRate(string(text))
	*r = DetectorRate(rate)
	return err
}

// loadPoses reads the pose model that the camera names, and checks that the camera can use it.
func (c *Camera) loadPoses() error {
	if c.Poses == "" {
		return nil
	}
	file, err := os.Open(c.Poses)
	if err != nil {
		return err
	}
	defer file.Close()
	if c.poseModel, err = stance.ReadPoseModel(file); err != nil {
		return fmt.Errorf("%s: %w", c.Poses, err)
	}
	if c.poseModel.NeedsDepth() {
		return fmt.Errorf("%s was trained with depth, which stance serve does not read", c.Poses)
	}
	_, err = stance.New(c.Options())
	return err
}
