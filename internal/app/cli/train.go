package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/cliplist"
	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/video"
)

func init() {
	addCommand(trainCommand)
	addAnalysisFlags(posesFlag)
}

func posesFlag(flags *pflag.FlagSet) func(*stance.Options) error {
	path := flags.String("poses", "", "name each person's pose with a `MODEL` from stance train")
	_ = cobra.MarkFlagFilename(flags, "poses")
	return func(o *stance.Options) error {
		if !flags.Changed("poses") {
			return nil
		}
		file, err := os.Open(*path)
		if err != nil {
			return fmt.Errorf("--poses: %w", err)
		}
		defer file.Close()
		if o.Poses, err = stance.ReadPoseModel(file); err != nil {
			return fmt.Errorf("%s: %w", *path, err)
		}
		return nil
	}
}

// trainFlags is the command line of train.
type trainFlags struct {
	output  string
	method  stance.PoseMethod
	options func() (stance.Options, error)
	video   video.Options
	depth   depthFlags
}

func trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:   "train LIST.csv -o MODEL",
		Short: "Learn your own poses from labeled clips",
		Long: `Learn your own poses and gestures from labeled clips, for analyze --poses.

LIST.csv has the columns label, and video or depth or both, and optionally start and end
in seconds. Paths are absolute or relative to the list. Give each pose three clips or more.
Every method is tested on clips that it has not learned from, and the best is kept.`,
		Example: `  stance train poses.csv -o poses.model
  stance analyze --depth game.mkv --poses poses.model --json -`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the model to `MODEL`")
	flags.StringVar(&f.method.Classifier, "classifier", "", "c4.5, bayes, or nearest neighbors by euclidean, manhattan or chebyshev (default: the best)")
	flags.StringVar(&f.method.Features, "features", "", "grid, shape (adds offsets and the silhouette) or motion (adds the last seconds) (default: the best)")
	f.options = defineAnalysisFlags(flags)
	defineDecodingFlags(flags, &f.video)
	f.depth.defineFormatFlags(flags)
	_ = flags.MarkHidden("poses")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (f *trainFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.method.Check(); err != nil {
		return usageError{err}
	}
	if f.output == "" || f.output == "-" {
		return usagef("--output needs the name of a file")
	}
	options, err := f.options()
	if err != nil {
		return err
	}
	rows, err := readClipList(args[0], cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	inputs := append(listInputFiles(cmd.Flags()), args[0])
	for _, row := range rows {
		inputs = append(inputs, row.Video, row.Depth)
	}
	if i := slices.IndexFunc(inputs, func(input string) bool { return samePath(f.output, input) }); i >= 0 {
		return usagef("--output %s would change the input %s", f.output, inputs[i])
	}
	var model *stance.PoseModel
	var trials []stance.PoseTrial
	err = atomicfile.Write(f.output, func(w io.Writer) error { // first, so that a path that cannot be written wastes no time
		clips, err := f.readClips(cmd, rows, options)
		if err == nil {
			model, trials, err = stance.TrainPoses(cmd.Context(), clips, f.method)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return model.Write(w)
	})
	if err != nil {
		return err
	}
	return printTraining(cmd.OutOrStdout(), model, trials, f.output)
}

// readClipList returns the rows with paths that can be opened from here.
func readClipList(path string, warnings io.Writer) ([]cliplist.Row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	list, err := cliplist.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range list.Unused {
		fmt.Fprintf(warnings, "stance: warning: %s: the column %q is not used\n", path, name)
	}
	directory, err := filepath.Abs(filepath.Dir(path)) // so that no name is taken for standard input or a camera
	if err != nil {
		return nil, err
	}
	for i := range list.Rows {
		row := &list.Rows[i]
		for _, name := range []*string{&row.Video, &row.Depth} {
			if *name == "" {
				continue
			}
			written := *name
			if !filepath.IsAbs(written) {
				*name = filepath.Join(directory, written)
			}
			if _, err := os.Stat(*name); err != nil {
				return nil, fmt.Errorf("%s: line %d: %s: %w", path, row.Line, ffmpeg.RedactURL(written), errors.Unwrap(err))
			}
		}
	}
	return list.Rows, nil
}

// readClips analyzes each recording once, however many rows name it, and several at a time.
func (f *trainFlags) readClips(cmd *cobra.Command, rows []cliplist.Row, options stance.Options) ([]stance.PoseClip, error) {
	var recordings [][]int // the rows of each
	index := map[[2]string]int{}
	for i, row := range rows {
		key := [2]string{row.Video, row.Depth}
		if _, known := index[key]; !known {
			index[key], recordings = len(recordings), append(recordings, nil)
		}
		recordings[index[key]] = append(recordings[index[key]], i)
	}
	bar := newBar(cmd.ErrOrStderr(), "reading clips", int64(len(recordings)))
	defer bar.Clear() //nolint:errcheck // a bar that cannot be drawn is not an error
	clips := make([]stance.PoseClip, len(rows))
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, members := range recordings {
		group.Go(func() error {
			var spans []stance.PoseSpan
			for _, i := range members {
				spans = append(spans, stance.PoseSpan{Label: rows[i].Label, Start: rows[i].Start, End: rows[i].End})
			}
			read, err := f.readRecording(ctx, rows[members[0]], options, spans)
			if err != nil {
				return fmt.Errorf("line %d: %w", rows[members[0]].Line, err)
			}
			for n, i := range members {
				if clips[i] = read[n]; clips[i].Frames() == 0 {
					return fmt.Errorf("line %d: nobody is seen in this clip: check its start and end, and look at it with analyze --render", rows[i].Line)
				}
			}
			_ = bar.Add(1)
			return nil
		})
	}
	return clips, group.Wait()
}

func (f *trainFlags) readRecording(ctx context.Context, row cliplist.Row, options stance.Options, spans []stance.PoseSpan) ([]stance.PoseClip, error) {
	decoding, depth := f.video, f.depth
	decoding.Small, decoding.Threads, depth.source = true, 1, row.Depth
	var source *video.Source
	var err error
	if row.Depth != "" {
		source, err = depth.open(ctx, row.Video, decoding)
	} else {
		source, err = video.Open(ctx, row.Video, decoding)
	}
	if err != nil {
		return nil, err
	}
	defer source.Close()
	if info := source.Info(); info.Live {
		return nil, fmt.Errorf("%s is a camera, and training needs recordings", info.Name)
	}
	clips, err := stance.ReadPoseClips(source, options, spans...)
	return clips, cmp.Or(err, source.Damage())
}
