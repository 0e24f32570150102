package cli

import (
	"github.com/spf13/pflag"

	"github.com/stance/stance"
)

func init() { addAnalysisFlags(detectorFlags) }

func detectorFlags(flags *pflag.FlagSet) func(*stance.Options) error {
	detector := flags.String("detector", string(stance.MoveNet), "how people are found: movenet (the pose network) or none (silhouettes alone)")
	rate := flags.String("detector-rate", "auto", "inferences: auto (scheduled by activity), all (on every frame), or a number per second")
	return func(o *stance.Options) (err error) {
		o.Detector = stance.Detector(*detector)
		if o.Detector != stance.MoveNet && o.Detector != stance.NoDetector {
			return usagef("--detector %q: use %s or %s", *detector, stance.MoveNet, stance.NoDetector)
		}
		if o.DetectorRate, err = stance.ParseDetectorRate(*rate); err != nil {
			return usagef("--detector-rate %q: %v", *rate, err)
		}
		return nil
	}
}
