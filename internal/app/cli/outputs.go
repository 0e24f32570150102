package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
)

// outputKind is a flag of analyze that sends results somewhere.
type outputKind struct {
	flag, usage string
	// suffix is appended to a video's name in a batch. An output without one is not available in batches.
	suffix string
	// network is set if the value is a network address, not a path.
	network bool
	// needsFullFrames is set if the writer draws on the frames, so the decoder must not downscale them.
	needsFullFrames bool
	// needsKeypoints is set if the output is empty without the pose network, and impliesLandmarks if it turns on --landmarks.
	needsKeypoints, impliesLandmarks bool
	// validate, if set, rejects a target before the input is opened.
	validate func(target string) error
	// open is called once the first frame has arrived.
	open func(target string, env *outputEnv) (output.Writer, error)
}

// addOutput registers an output of analyze, from an init function.
func addOutput(kind outputKind) { outputKinds = append(outputKinds, kind) }

var outputKinds = []outputKind{
	{flag: "json", suffix: ".jsonl", usage: "write one JSON line for every frame to `PATH`", validate: validateJSONPath, open: openJSON},
	{flag: "mot", suffix: ".mot.txt", usage: "write tracks as MOTChallenge text to `PATH`", open: openMOT},
	maskOutput("masks", "write the foreground of every frame to `PATH`: .y4m, .mkv, .avi, or a directory for PNGs",
		func(r *stance.Result) stance.Mask { return r.Foreground }),
	{
		flag: "render", suffix: ".render.mp4", usage: "write the video with the results drawn on it to `PATH`: .mp4, .webm, .gif, ...",
		needsFullFrames: true, validate: renderFormats.check, open: openRendered,
	},
	{
		flag: "paths", suffix: ".paths.png", usage: "write a PNG of where people walked and stayed to `PATH`",
		needsFullFrames: true, validate: videoFormats{".png": nil}.check, open: openPaths,
	},
	{
		flag: "summary", suffix: ".summary.txt", usage: "write what happened and when to `PATH` (default - when there is no other output)",
		open: openSummary,
	},
}

// videoFormats maps each supported file extension to its codec, which is nil if stance writes the format itself.
type videoFormats map[string]*output.Codec

var (
	h264          = &output.Codec{Name: "libx264", Options: strings.Fields("-pix_fmt yuv420p -preset veryfast -crf 20")}
	ffv1          = &output.Codec{Name: "ffv1"}
	renderFormats = videoFormats{
		".y4m": nil, ".mp4": h264, ".m4v": h264, ".mov": h264, ".mkv": h264,
		".avi":  {Name: "mpeg4", Options: strings.Fields("-q:v 3")},
		".webm": {Name: "libvpx-vp9", Options: strings.Fields("-pix_fmt yuv420p -deadline realtime -cpu-used 8 -crf 30 -b:v 0")},
		".gif":  {Name: "gif", Options: strings.Fields("-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1")},
	}
	maskFormats = videoFormats{"": nil, ".y4m": nil, ".mkv": ffv1, ".avi": ffv1}
)

func lowerExtension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// isStream reports whether a target is standard output, a pipe or a device, whose name says nothing of the format.
func isStream(target string) bool {
	stat, err := os.Stat(target)
	return target == "-" || err == nil && !stat.IsDir() && !stat.Mode().IsRegular()
}

func (f videoFormats) check(target string) error {
	if _, formats := f[lowerExtension(target)]; formats || isStream(target) {
		return nil
	}
	return fmt.Errorf("the file name must end in %s", strings.Trim(strings.Join(slices.Sorted(maps.Keys(f)), ", "), ", "))
}

func openJSON(path string, env *outputEnv) (output.Writer, error) {
	return openLines(path, env, output.JSON(env.rle))
}

func openMOT(path string, env *outputEnv) (output.Writer, error) {
	return openLines(path, env, output.MOT)
}

func openLines(path string, env *outputEnv, format output.Format) (output.Writer, error) {
	file, err := env.createLog(path)
	if err != nil {
		return nil, err
	}
	return output.NewLines(file, format, env.isUnbounded()), nil
}

// maskOutput writes one of a result's masks.
func maskOutput(flag, usage string, selectMask output.MaskSelector) outputKind {
	open := func(path string, env *outputEnv) (output.Writer, error) {
		if lowerExtension(path) == "" && !isStream(path) {
			files, err := env.createSequence(path, output.MaskSequence)
			return output.NewMaskImages(files, selectMask), err
		}
		file, err := env.createVideo(path, maskFormats)
		if err != nil {
			return nil, err
		}
		return output.NewMasks(file, env.info.FPS, selectMask), nil
	}
	return outputKind{flag: flag, suffix: "." + flag + ".mkv", usage: usage, validate: maskFormats.check, open: open}
}

func openRendered(path string, env *outputEnv) (output.Writer, error) {
	file, err := env.createVideo(path, renderFormats)
	if err != nil {
		return nil, err
	}
	return output.NewRendered(file, env.info, env.options.Settings.Zones), nil
}

func openPaths(path string, env *outputEnv) (output.Writer, error) {
	file, err := env.create(path)
	if err != nil {
		return nil, err
	}
	return output.NewPaths(file, env.info.Size), nil
}

func openSummary(path string, env *outputEnv) (output.Writer, error) {
	file, err := env.createLog(path)
	if err != nil {
		return nil, err
	}
	summary := output.NewSummary(file)
	summary.Live = env.isUnbounded()
	return output.All{summary, output.Closing(file)}, nil
}
