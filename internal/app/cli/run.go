package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/osc"
	"github.com/stance/stance/video"
)

// runFlags are the flags that analyze and batch share.
type runFlags struct {
	osc     func() (osc.Options, error) // analyze only
	options func() (stance.Options, error)
	video   video.Options
	depth   depthFlags
	rle     bool
}

// define defines the flags that affect results, except those for depth.
func (f *runFlags) define(flags *pflag.FlagSet) {
	flags.BoolVar(&f.rle, "rle", false, "add each person's silhouette to the JSON, as a COCO run-length mask")
	f.options = defineAnalysisFlags(flags)
	defineFPSFlag(flags, &f.video.FPS)
	defineTransformFlags(flags, &f.video.Transform)
}

// defineDecodingFlags defines the flags that say how to read one input.
func defineDecodingFlags(flags *pflag.FlagSet, options *video.Options) {
	defineFPSFlag(flags, &options.FPS)
	defineTransformFlags(flags, &options.Transform)
	defineHWAccelFlag(flags, &options.HWAccel)
}

func defineTransformFlags(flags *pflag.FlagSet, t *video.Transform) {
	flags.TextVar(&t.Rotate, "rotate", video.Rotation(0), "rotate the input clockwise by `DEGREES`: 90, 180 or 270")
	flags.TextVar(&t.Aspect, "aspect", video.AspectRatio(0), "the true aspect `RATIO` of a squeezed input before --rotate, such as 16:9")
	flags.BoolVar(&t.Flip, "flip", false, "flip the input horizontally, after --rotate")
}

func defineFPSFlag(flags *pflag.FlagSet, fps *float64) {
	flags.Float64Var(fps, "fps", 25, "frames a second of an input that states no rate, such as a directory of images")
}

func defineHWAccelFlag(flags *pflag.FlagSet, decoder *string) {
	flags.StringVar(decoder, "hwaccel", "", "decode with ffmpeg's hardware `DECODER`: auto, vaapi, cuda, videotoolbox, ...")
}

// parse returns a run that still needs its input and outputs.
func (f *runFlags) parse() (analysisRun, error) {
	if !(f.video.FPS > 0) {
		return analysisRun{}, usagef("--fps must be above 0")
	}
	options, err := f.options()
	return analysisRun{options: options, video: f.video, depth: f.depth, rle: f.rle}, err
}

// analysisRun is the analysis of one input. Analyze, batch and worker all use it, so their results are the same.
type analysisRun struct {
	options stance.Options
	video   video.Options
	depth   depthFlags
	rle     bool

	input string
	// mediaPath is the input's path on the user's machine, for exports that refer to it. It is never opened.
	mediaPath string
	outputs   targets
	osc       osc.Options
	stdout    io.Writer
	warnings  io.Writer // may be nil
	// newObserver returns a writer that sees each result before the outputs do.
	newObserver func(*outputEnv) output.Writer
}

// addOutput adds a target, and the options that it implies.
func (r *analysisRun) addOutput(t target, hasDepth bool) error {
	r.outputs = append(r.outputs, t)
	r.options.Landmarks = r.options.Landmarks || t.impliesLandmarks
	return checkKeypointsAvailable(t.outputKind, r.options, hasDepth)
}

// execute runs the analysis. damage is set if the input was truncated or corrupt but still gave frames.
func (r analysisRun) execute(ctx context.Context) (damage, err error) {
	if err := stance.LoadLandmarks(ctx, r.options); err != nil {
		return nil, err
	}
	analyzer, err := stance.New(r.options)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(r.outputs, func(t target) bool { return t.needsKeypoints }); i >= 0 {
		if err := stance.LoadDetector(ctx, r.options); err != nil { // silhouettes alone would give an empty export
			return nil, fmt.Errorf("--%s needs keypoints: %w", r.outputs[i].flag, err)
		}
	}
	source, err := r.openSource(ctx)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	env := &outputEnv{
		ctx: ctx, stdout: r.stdout, info: source.Info(),
		options: r.options, analyzer: analyzer, osc: r.osc, rle: r.rle, mediaPath: r.mediaPath,
	}
	outputs, err := openOutputs(env, r.outputs)
	if err != nil {
		return nil, err
	}
	observer := r.newObserver(env)
	err = output.Copy(output.All{observer, newRotationWarning(analyzer, r.warnings), output.WriterFunc(outputs.write)}, analyzer, source)
	err = cmp.Or(err, observer.Close())
	return source.Damage(), outputs.finish(err)
}

func (r analysisRun) openSource(ctx context.Context) (*video.Source, error) {
	r.video.Small = !r.outputs.needFullFrames() && !r.options.Landmarks
	if r.depth.source != "" {
		return r.depth.open(ctx, r.input, r.video)
	}
	return video.Open(ctx, r.input, r.video)
}
