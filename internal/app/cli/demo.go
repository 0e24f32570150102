package cli

import (
	"cmp"
	"context"
	"image"
	"io"

	"github.com/spf13/cobra"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/animation"
	"github.com/stance/stance/internal/output/render"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

func init() { addCommand(demoCommand) }

// A GIF's delays are whole hundredths of a second, so the rate divides 100.
const demoWidth, demoHeight, demoRate = 576, 324, 12.5

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Analyze a built-in scene, and write an animated GIF of it",
		Long: `Two drawn people walk in and cross. One waves and sits down; the other squats, falls and gets up.
Only the pixels go to the analysis, as they would from a camera. Nothing else need be installed.`,
		Args: cobra.NoArgs,
	}
	path := cmd.Flags().StringP("output", "o", "stance-demo.gif", "write the animated GIF to `PATH`")
	depth := cmd.Flags().Bool("depth", false, "see the scene with a depth camera")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if lowerExtension(*path) != ".gif" {
			return usagef("--output %s: the file name must end in .gif", *path)
		}
		if err := atomicfile.Write(*path, func(w io.Writer) error { return runDemo(cmd.Context(), cmd.OutOrStdout(), w, *depth) }); err != nil {
			return err
		}
		cmd.PrintErrln("Wrote", *path+": open it in a browser.")
		return nil
	}
	return cmd
}

func runDemo(ctx context.Context, summary, gif io.Writer, depth bool) error {
	scene := synth.Demo()
	scene.Depth = depth
	analyzer, err := stance.New(stance.Options{Camera: stance.DepthCamera{FX: scene.Camera.Focal(demoWidth)}})
	if err != nil {
		return err
	}
	writers := output.All{output.NewSummary(summary), &gifWriter{out: gif, renderer: render.New(image.Pt(demoWidth, demoHeight), nil)}}
	var result stance.Result
	for frame := range scene.Renderer(demoWidth, demoHeight).Frames(demoRate) {
		if depth {
			frame.Image = nil
		}
		if err := cmp.Or(ctx.Err(), analyzer.AnalyzeInto(&result, frame)); err != nil {
			return err
		}
		if err := writers.Write(frame, &result); err != nil {
			return err
		}
	}
	return writers.Close()
}

// gifWriter is an output.Writer of a GIF with the results drawn on it.
type gifWriter struct {
	out       io.Writer
	renderer  *render.Renderer
	animation animation.Animation
}

func (a *gifWriter) Write(frame video.Frame, r *stance.Result) error {
	a.animation.Add(a.renderer.Annotate(frame, r).Image, 1/demoRate)
	return nil
}

func (a *gifWriter) Close() error { return a.animation.Encode(a.out) }
