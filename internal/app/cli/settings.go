package cli

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/yamlfile"
)

func init() { addAnalysisFlags(settingsFlags) }

func settingsFlags(flags *pflag.FlagSet) func(*stance.Options) error {
	path := flags.String("settings", "", "read zones and alert times from this YAML `FILE`")
	_ = cobra.MarkFlagFilename(flags, "settings", "yaml", "yml") // fails only for an unknown flag
	downAfter := flags.String("down-after", "", "raise a down event after this `TIME` on the floor, such as 90s or 2m (default 60s)")
	return func(o *stance.Options) (err error) {
		if *path != "" {
			if o.Settings, err = stance.ReadSettings(*path); err != nil {
				return err
			}
		}
		if *downAfter != "" {
			var after yamlfile.Duration
			if err := after.UnmarshalText([]byte(*downAfter)); err != nil {
				return usagef("--down-after %s: %v", *downAfter, err)
			}
			o.Settings.DownAfter = time.Duration(after).Seconds()
		}
		return nil
	}
}
