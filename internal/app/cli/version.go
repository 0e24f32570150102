package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/stance/stance/internal/kernel"
)

func init() { addCommand(versionCommand) }

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			cmd.Printf("stance %s %s/%s, %s kernels\n", version(), runtime.GOOS, runtime.GOARCH, kernel.InstructionSet())
		},
	}
}

// version is the tag or commit that the Go tool stamped into the program.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
