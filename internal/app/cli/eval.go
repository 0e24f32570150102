package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/eval"
)

func init() { addCommand(evalCommand) }

func evalCommand() *cobra.Command {
	var e eval.Evaluation
	cmd := &cobra.Command{
		Use:   "eval DIR...",
		Short: "Score the analysis against labeled clips",
		Long: `Score the analysis against labeled clips. Each DIR is a clip's directory, or contains such directories.

A clip's directory has video.mp4 and any of truth.mkv (masks), gt.txt (tracks), boxes.csv (presence),
postures.csv, labels.csv (falls), parts.csv and clip.json. docs/eval.md describes them.`,
		Example: `  stance eval clips
  stance eval clips/hall-* --suite masks,upsets --verbose
  stance eval clips --suite startup,down --night`,
		Args: cobra.MinimumNArgs(1),
	}
	suites := strings.Join(eval.Suites(), ", ")
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&e.Suites, "suite", nil, "run only these `NAMES`: "+suites+", or all (default: all that have labels, except upsets, falls5, unseen, startup and down)")
	flags.BoolVarP(&e.Verbose, "verbose", "v", false, "print each clip's metrics too")
	flags.BoolVar(&e.Night, "night", false, "convert the video to noisy grayscale, like that of an infrared camera")
	options := defineAnalysisFlags(flags)
	cmd.RunE = func(cmd *cobra.Command, dirs []string) (err error) {
		if slices.Contains(e.Suites, "all") {
			e.Suites = eval.Suites()
		}
		for _, name := range e.Suites {
			if !slices.Contains(eval.Suites(), name) {
				return usagef("--suite %q: use %s", name, suites)
			}
		}
		if e.Options, err = options(); err != nil {
			return err
		}
		clips, err := eval.Find(dirs)
		if err != nil {
			return err
		}
		if len(clips) == 0 {
			return fmt.Errorf("%s: no clip found; a clip is a directory with video.mp4 and its labels", strings.Join(dirs, ", "))
		}
		if err := stance.LoadDetector(cmd.Context(), e.Options); err != nil { // the metrics would be those of silhouettes alone
			return fmt.Errorf("%w; use --detector none to score without it", err)
		}
		return e.Run(cmd.Context(), cmd.OutOrStdout(), clips)
	}
	return cmd
}
