// Package cli is the stance command line. Each subcommand, analysis flag and output has a file
// of its own, which registers it with addCommand, addAnalysisFlags or addOutput.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stance/stance/internal/ffmpeg"
)

// Exit statuses.
const (
	exitSuccess = iota
	exitFailure
	exitUsage
)

var commands []func() *cobra.Command

// addCommand registers a subcommand, from an init function.
func addCommand(build func() *cobra.Command) { commands = append(commands, build) }

// usageError is an invalid command line, as opposed to a runtime failure.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs one command line, without the program's name, and returns its exit status.
// When ctx ends, the command finishes its files and stops.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	flagsValid := false // any earlier error is a usage error
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		flagsValid = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitSuccess
	}
	if errors.Is(err, errStdoutClosed) { // as with "| head", which needs no message
		return exitFailure
	}
	root.PrintErrln("stance:", strings.TrimSpace(maskURLs(err.Error(), args)))
	if _, isUsageError := errors.AsType[usageError](err); isUsageError || !flagsValid {
		root.PrintErrf("Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "stance",
		Short: "Real-time human body analysis for fixed cameras",
		Long: "stance finds the people in video from a fixed camera: their silhouettes, identities,\n" +
			"faces and hands, postures and falls. Everything runs on this machine.",
		Example: `  stance demo                               see it work on a built-in scene
  stance analyze hall.mp4                   what happened, and when
  stance analyze hall.mp4 --render out.mp4  the video with the results drawn on it
  stance serve rtsp://camera/stream         watch a camera, with a web page and alerts`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, build := range commands {
		cmd := build()
		registerCompletions(cmd)
		root.AddCommand(cmd)
	}
	return root
}

// maskURLs hides passwords in a message that repeats an argument.
func maskURLs(message string, args []string) string {
	for _, arg := range args {
		if _, value, found := strings.Cut(arg, "="); found && strings.HasPrefix(arg, "-") {
			arg = value
		}
		message = strings.ReplaceAll(message, arg, ffmpeg.RedactURL(arg))
	}
	return message
}
