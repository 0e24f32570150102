package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stance/stance/internal/output"
)

func init() { addCommand(analyzeCommand) }

func analyzeCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:     "analyze [INPUT]",
		Aliases: []string{"analyse"},
		Short:   "Analyze one video or camera",
		Long: `Analyze one video or camera. With no output flag, print what happened and when.

INPUT is a video file, a directory of images, a camera (/dev/video0, camera:0, camera:NAME),
a URL, or - for standard input. An output named - goes to standard output.
Ctrl-C stops the analysis and finishes the files.`,
		Example: `  stance analyze hall.mp4
  stance analyze hall.mp4 --render out.mp4 --json out.jsonl
  stance analyze frames/ --fps 7 --mot tracks.txt
  stance analyze camera:0 --view closeup --mirrored --json -`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.analyze,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, kind := range outputKinds {
		flags.String(kind.flag, "", kind.usage)
	}
	f.osc = defineOSCFlags(flags)
	f.define(flags)
	f.depth.define(flags)
	defineHWAccelFlag(flags, &f.video.HWAccel)
	return cmd
}

func (f *runFlags) analyze(cmd *cobra.Command, args []string) error {
	input := append(args, "")[0]
	outputs, err := f.resolveTargets(cmd, input)
	if err != nil {
		return err
	}
	r, err := f.parse()
	if err != nil {
		return err
	}
	if r.osc, err = f.osc(); err != nil {
		return err
	}
	for _, t := range outputs {
		if err := r.addOutput(t, f.depth.source != ""); err != nil {
			return err
		}
	}
	r.input, r.video.Stdin, r.stdout = input, cmd.InOrStdin(), cmd.OutOrStdout()
	r.warnings = cmd.ErrOrStderr()
	r.mediaPath = resolveMediaPath(cmp.Or(input, f.depth.source))
	r.newObserver = func(env *outputEnv) output.Writer {
		if showsProgress(cmd, outputs, env.isUnbounded()) {
			return newFrameProgress(cmd.ErrOrStderr(), env.info)
		}
		return output.All{}
	}
	damage, err := r.execute(cmd.Context())
	if damage != nil {
		cmd.PrintErrln("stance: warning:", damage)
	}
	return err
}

// resolveTargets checks the command line, and returns the outputs that it asks for.
func (f *runFlags) resolveTargets(cmd *cobra.Command, input string) (targets, error) {
	switch {
	case input == "" && f.depth.source == "":
		return nil, usagef("name a video, directory, camera or URL, or - for standard input")
	case input == "-" && isTerminal(cmd.InOrStdin()):
		return nil, usagef("standard input is a terminal: pipe a video into it, or name a file")
	case f.rle && !cmd.Flags().Changed("json"):
		return nil, usagef("--rle adds to --json, which is not set")
	}
	outputs, err := parseTargets(cmd.Flags())
	if err != nil {
		return nil, err
	}
	return outputs, outputs.checkInputsUntouched(cmd.InOrStdin(), append(listInputFiles(cmd.Flags()), input, f.depth.source)...)
}

// resolveMediaPath returns the absolute path of input, or "" if it is not a file or directory.
// A URL may contain a password, so it is never written to an export.
func resolveMediaPath(input string) string {
	path, _ := filepath.Abs(input)
	if _, err := os.Stat(input); err != nil || isStream(input) {
		return ""
	}
	return path
}

// showsProgress reports whether stderr is a terminal and no output prints during the analysis.
func showsProgress(cmd *cobra.Command, outputs targets, unbounded bool) bool {
	printing := slices.ContainsFunc(outputs, func(t target) bool { return t.path == "-" && (unbounded || t.flag != "summary") })
	return isTerminal(cmd.ErrOrStderr()) && !printing
}
