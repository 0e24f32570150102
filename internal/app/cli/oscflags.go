package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stance/stance/internal/output/osc"
)

// defineOSCFlags defines the flags that configure --osc, and returns the function that reads them once they are parsed.
func defineOSCFlags(flags *pflag.FlagSet) func() (osc.Options, error) {
	minCutoff := flags.Float64("osc-min-cutoff", osc.DefaultMinCutoff, "One Euro smoothing of OSC points: the cutoff at rest in `HZ`; lower is smoother, 0 is off")
	beta := flags.Float64("osc-beta", osc.DefaultBeta, "One Euro smoothing of OSC points: the speed coefficient; higher has less lag")
	floor := flags.String("osc-floor", "", "send floor positions in meters, calibrated by four `POINTS` x,y=X,Y (frame fractions = meters)")
	return func() (osc.Options, error) {
		for _, name := range []string{"osc-min-cutoff", "osc-beta", "osc-floor"} {
			if flags.Changed(name) && !flags.Changed("osc") {
				return osc.Options{}, usagef("--%s configures --osc, which is not set", name)
			}
		}
		points, err := parseFloorPoints(*floor)
		if err != nil {
			return osc.Options{}, err
		}
		options := osc.Options{MinCutoff: minCutoff, Beta: beta, Floor: points}
		if err := options.Check(); err != nil {
			return options, usagef("--osc: %w", err)
		}
		return options, nil
	}
}

// parseFloorPoints parses groups x,y=X,Y. Commas, spaces and semicolons all separate numbers and groups.
func parseFloorPoints(text string) (points []osc.FloorPoint, err error) {
	fields := strings.Fields(strings.NewReplacer(",", " ", ";", " ", "=", " = ").Replace(text))
	for group := range slices.Chunk(fields, 5) {
		var p osc.FloorPoint
		valid := len(group) == 5 && group[2] == "="
		for i, number := range map[int]*float64{0: &p.Image[0], 1: &p.Image[1], 3: &p.Meters[0], 4: &p.Meters[1]} {
			if valid {
				*number, err = strconv.ParseFloat(group[i], 64)
				valid = err == nil
			}
		}
		if !valid {
			return nil, usagef("--osc-floor: point %d: expected x,y=X,Y with decimal points, such as 0.1,0.9=0,2.5", len(points)+1)
		}
		points = append(points, p)
	}
	return points, nil
}
