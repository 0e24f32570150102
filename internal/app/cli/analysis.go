package cli

import (
	"github.com/spf13/pflag"

	"github.com/stance/stance"
)

// analysisFlags defines flags that change results, and returns the function that applies their values.
//
// Mark a flag that names a file to read with cobra.MarkFlagFilename. Then no output overwrites
// that file, and batch notices when it changes and sends it to its workers.
type analysisFlags func(*pflag.FlagSet) (apply func(*stance.Options) error)

var allAnalysisFlags = []analysisFlags{viewFlags}

// addAnalysisFlags registers flags of analyze, batch and eval, from an init function.
func addAnalysisFlags(define analysisFlags) { allAnalysisFlags = append(allAnalysisFlags, define) }

// defineAnalysisFlags defines every analysis flag, and returns the function that reads them once they are parsed.
func defineAnalysisFlags(flags *pflag.FlagSet) func() (stance.Options, error) {
	var appliers []func(*stance.Options) error
	for _, define := range allAnalysisFlags {
		appliers = append(appliers, define(flags))
	}
	return func() (options stance.Options, err error) {
		for _, apply := range appliers {
			if err := apply(&options); err != nil {
				return options, err
			}
		}
		return options, nil
	}
}

func viewFlags(flags *pflag.FlagSet) func(*stance.Options) error {
	view := flags.String("view", string(stance.Scene), "what the camera sees: scene (whole bodies) or closeup (head and shoulders)")
	mirrored := flags.Bool("mirrored", false, "the input is a mirror image, so left and right are swapped")
	return func(o *stance.Options) error {
		o.View, o.Mirrored = stance.View(*view), *mirrored
		if o.View != stance.Scene && o.View != stance.Closeup {
			return usagef("--view %q: use %s or %s", *view, stance.Scene, stance.Closeup)
		}
		return nil
	}
}
