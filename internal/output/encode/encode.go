// Package encode writes standard H.264 with faces and hands as regions of interest (ROIs).
// A first pass builds a Plan of the regions, which ffmpeg passes to x264.
package encode

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/stance/stance/internal/ffmpeg"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/internal/fileio/tempfile"
)

// MaxCRF is x264's worst quality.
const MaxCRF = 51

// Options says how to encode.
type Options struct {
	// CRF is x264's constant rate factor, midway between the hands and the background. It is ignored if Bitrate is set.
	CRF float64
	// Bitrate is the video's mean bits a second, or 0.
	Bitrate int64
	// Contrast is the quantizer (QP) offset between the background and the regions. Six doubles the quantization step.
	Contrast float64
	// Preset is x264's.
	Preset string
	// Progress, if set, receives the fraction of frames encoded.
	Progress func(fraction float64)
}

// File encodes input, from which plan was built. output is replaced only by a complete and verified video.
func File(ctx context.Context, input, output string, plan *Plan, o Options) error {
	file, err := atomicfile.Create(output)
	if err != nil {
		return err
	}
	defer file.Discard()
	commandFile, err := tempfile.Create("", ".txt", 0o600)
	if err != nil {
		return err
	}
	defer tempfile.Discard(commandFile)
	if plan.Empty() {
		o.Contrast = 0
	}
	graph, commands := plan.buildFilterGraph(commandFile.Name(), o.Contrast)
	_, err = commandFile.Write(commands)
	if err := errors.Join(err, commandFile.Close()); err != nil {
		return err
	}
	j := job{input: input, output: file.Name(), graph: graph, frames: plan.frames, Options: o}
	if err = j.run(ctx, "copy"); errors.Is(err, errUncommonAudioCodec) {
		err = j.run(ctx, "aac")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", output, err)
	}
	return file.Commit()
}

type job struct {
	Options
	input, output, graph string
	frames               int
}

var errUncommonAudioCodec = errors.New("the audio codec is neither AAC nor MP3")

// run runs ffmpeg with audioCodec. With "copy", it fails with errUncommonAudioCodec unless the audio is AAC or MP3.
func (j *job) run(ctx context.Context, audioCodec string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	audio := regexp.MustCompile(`Stream #0:\d+\S*: Audio: (\w+)`)
	log := func(line []byte) {
		if m := audio.FindSubmatch(line); m != nil && audioCodec == "copy" && string(m[1]) != "aac" && string(m[1]) != "mp3" {
			cancel(errUncommonAudioCodec)
		}
	}
	err := ffmpeg.WithPassthrough(func(passthrough []string) error {
		encoder, err := ffmpeg.StartEncoder(ctx, ffmpeg.Encoding{
			Args: j.args(passthrough, audioCodec), Log: log,
			Codec: "libx264", Path: j.output, Progress: j.reportProgress,
		})
		if err != nil {
			return err
		}
		return encoder.Finish(ctx)
	})
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

func (j *job) reportProgress(frameCount int) {
	if j.Progress != nil {
		j.Progress(float64(frameCount) / float64(j.frames))
	}
}

func (j *job) args(passthrough []string, audioCodec string) []string {
	rate := []string{"-crf", fmt.Sprint(min(j.CRF+j.Contrast/2, MaxCRF))}
	if j.Bitrate > 0 {
		rate = []string{"-b:v", fmt.Sprint(j.Bitrate)}
	}
	return slices.Concat(
		// A rebuilt graph would count frames from 0 again.
		[]string{"-filter_threads", "1", "-reinit_filter:v", "0", "-i", ffmpeg.File(j.input)},
		[]string{"-map", "0:V:0", "-map", "0:a?", "-c:a", audioCodec, "-vf", j.graph},
		passthrough, []string{"-enc_time_base:v", "1/120000"}, // whole ticks at all the usual rates
		[]string{"-preset", j.Preset, "-tune", "psnr"}, rate,
		// x264 applies ROIs only with adaptive quantization. Its strength is minimal, since it would favor flat backgrounds.
		[]string{"-x264-params", "aq-mode=1:aq-strength=0.01"},
		// NAL unit type 6 (SEI) holds x264's settings, which are larger than several frames.
		[]string{"-bsf:v", "filter_units=remove_types=6", "-movflags", "+faststart", "-flags:v", "+bitexact"},
	)
}
