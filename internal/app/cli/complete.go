package cli

import (
	"github.com/spf13/cobra"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/eval"
)

// registerCompletions registers shell completion for the flags of cmd that take an enumerated value.
func registerCompletions(cmd *cobra.Command) {
	for flag, choices := range map[string][]string{
		"view":    {string(stance.Scene), string(stance.Closeup)},
		"hwaccel": {"auto", "cuda", "d3d11va", "qsv", "vaapi", "videotoolbox"},
		"suite":   eval.Suites(),
	} {
		if cmd.Flags().Lookup(flag) != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}
