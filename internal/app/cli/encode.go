package cli

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/tempfile"
	"github.com/stance/stance/internal/output/encode"
	"github.com/stance/stance/video"
)

func init() { addCommand(encodeCommand) }

// encodeFlags is the command line of encode.
type encodeFlags struct {
	encode.Options
	path, bitrate string
	applySkin     func(*stance.Options) error
}

func encodeCommand() *cobra.Command {
	var f encodeFlags
	cmd := &cobra.Command{
		Use:   "encode INPUT -o OUT.mp4",
		Short: "Compress a video of a signer or speaker, prioritizing the face and hands",
		Long: `Write ordinary H.264 with the bits spent on the face and hands. Timestamps and audio are kept.

INPUT is a video file, or - for standard input, that shows one or two people from the waist or shoulders up.`,
		Example: `  stance encode story.mov -o story.mp4
  stance encode story.mov --crf 32 -o small.mp4
  stance encode story.mov --bitrate 100k -o small.mp4`,
		Args: cobra.ExactArgs(1),
		RunE: f.analysisRun,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.path, "output", "o", "", "write the video to `PATH`: .mp4, .m4v, .mov or .mkv")
	flags.Float64Var(&f.CRF, "crf", 28, "the overall `QUALITY`, from 1 (best) to 51, as in x264")
	flags.StringVar(&f.bitrate, "bitrate", "", "aim at a mean `RATE` in bits a second instead, such as 150k or 1.5M, excluding audio")
	flags.Float64Var(&f.Contrast, "contrast", 16, "how many `STEPS` of quality lie between the hands and the rest, from 0 to 24")
	flags.StringVar(&f.Preset, "preset", "medium", "x264's `PRESET`: a slower one makes a smaller file")
	f.applySkin = skinFlag(flags)
	_ = cmd.MarkFlagRequired("output") // it fails only for a flag that does not exist
	cmd.MarkFlagsMutuallyExclusive("crf", "bitrate")
	return cmd
}

func (f *encodeFlags) check(cmd *cobra.Command, input string) (err error) {
	presets := []string{"ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow"}
	switch {
	case !(f.CRF >= 1 && f.CRF <= encode.MaxCRF):
		return usagef("--crf %v: expected 1 to %d", f.CRF, encode.MaxCRF)
	case !(f.Contrast >= 0 && f.Contrast <= 24):
		return usagef("--contrast %v: expected 0 to 24", f.Contrast)
	case !slices.Contains(presets, f.Preset):
		return usagef("--preset %q: use one of %s", f.Preset, strings.Join(presets, ", "))
	case isStream(f.path):
		return usagef("--output %s: name a file, since the video's index is written last", f.path)
	case input == "-" && isTerminal(cmd.InOrStdin()):
		return usagef("standard input is a terminal: pipe a video into it, or name a file")
	}
	if cmd.Flags().Changed("bitrate") {
		if f.Bitrate, err = parseBitrate(f.bitrate); err != nil {
			return err
		}
	}
	return checkOutput(cmd, f.path, videoFormats{".mp4": nil, ".m4v": nil, ".mov": nil, ".mkv": nil}, input)
}

// parseBitrate parses values such as 150000, 150k, 150 kbps, 1.5M and 1.5 Mbit/s.
func parseBitrate(text string) (int64, error) {
	plain := strings.NewReplacer(" ", "", "bit/s", "", "b/s", "", "bps", "", "k", "e3", "K", "e3", "m", "e6", "M", "e6").Replace(text)
	rate, err := strconv.ParseFloat(plain, 64)
	if err != nil || !(rate >= 1e3 && rate <= 1e9) {
		return 0, usagef("--bitrate %q: expected bits per second from 1k to 1000M, such as 150k", text)
	}
	return int64(rate), nil
}

func (f *encodeFlags) analysisRun(cmd *cobra.Command, args []string) error {
	input, options := args[0], stance.Options{}
	if err := cmp.Or(f.check(cmd, input), f.applySkin(&options)); err != nil {
		return err
	}
	if input == "-" { // the video is read twice
		spool, err := tempfile.Create("", "", 0o600)
		if err != nil {
			return err
		}
		defer tempfile.Discard(spool)
		_, err = io.Copy(spool, cmd.InOrStdin())
		if err := cmp.Or(err, spool.Close()); err != nil {
			return err
		}
		input = spool.Name()
	}
	plan, err := planEncoding(cmd, input, options)
	if err != nil {
		return err
	}
	if plan.Empty() {
		cmd.PrintErrln("stance: warning: no face or hands were found, so the whole frame gets the same quality")
	}
	bar := newBar(cmd.ErrOrStderr(), "encoding", progressSteps)
	defer func() { _ = bar.Clear() }()
	f.Progress = func(fraction float64) { _ = bar.Set(int(fraction * (progressSteps - 1))) }
	return encode.File(cmd.Context(), input, f.path, plan, f.Options)
}

func planEncoding(cmd *cobra.Command, input string, options stance.Options) (*encode.Plan, error) {
	if stat, err := os.Stat(input); strings.Contains(input, "://") || err == nil && !stat.Mode().IsRegular() {
		return nil, usagef("%s: encode reads a video twice, so it needs a file, or - for standard input", input)
	} else if err != nil {
		return nil, err
	}
	source, err := video.Open(cmd.Context(), input, video.Options{Small: true})
	if err != nil {
		return nil, err
	}
	defer source.Close()
	bar := newFrameProgress(cmd.ErrOrStderr(), source.Info())
	defer bar.Close()
	plan, err := encode.NewPlan(source, options, func(seconds float64) { _ = bar.Write(video.Frame{}, &stance.Result{Time: seconds}) })
	if err != nil {
		return nil, err
	}
	if damage := source.Damage(); damage != nil {
		cmd.PrintErrln("stance: warning:", damage)
	}
	return plan, nil
}
