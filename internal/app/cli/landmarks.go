package cli

import (
	"github.com/spf13/pflag"

	"github.com/stance/stance"
)

func init() { addAnalysisFlags(landmarksFlag) }

func landmarksFlag(flags *pflag.FlagSet) func(*stance.Options) error {
	enabled := flags.Bool("landmarks", false, "add 33 body, 2 x 21 hand and 468 face landmarks for each person")
	return func(o *stance.Options) error {
		o.Landmarks = *enabled
		return nil
	}
}
