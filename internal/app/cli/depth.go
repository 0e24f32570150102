package cli

import (
	"context"
	"fmt"
	"image"

	"github.com/spf13/pflag"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

// depthFlags are --depth and the flags that say how to read it.
type depthFlags struct {
	source string // the value of --depth
	scale  float64
	size   string
	flags  *pflag.FlagSet
}

func (f *depthFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.source, "depth", "", "16-bit depth beside INPUT or alone: `SOURCE` is a lossless video, an Azure Kinect recording, a directory of PNGs, or -")
	f.defineFormatFlags(flags)
}

func (f *depthFlags) defineFormatFlags(flags *pflag.FlagSet) {
	f.flags = flags
	flags.Float64Var(&f.scale, "depth-scale", 0, "the stored `VALUE` of one meter (default 1000, or 5000 in the TUM RGB-D layout)")
	flags.StringVar(&f.size, "depth-size", "", "the depth is raw 16-bit little-endian maps of this size, `WxH`")
}

// open opens the depth source beside input, or alone if input is empty.
func (f *depthFlags) open(ctx context.Context, input string, options video.Options) (*video.Source, error) {
	o, err := f.options(options)
	if err != nil {
		return nil, err
	}
	return video.OpenDepth(ctx, f.source, input, o)
}

func (f *depthFlags) options(options video.Options) (video.DepthOptions, error) {
	o := video.DepthOptions{Options: options, Scale: f.scale}
	if !f.flags.Changed("fps") {
		o.FPS = 0
	}
	if f.size != "" {
		var size image.Point
		if _, err := fmt.Sscanf(f.size+"\n", "%dx%d\n", &size.X, &size.Y); err != nil || size.X <= 0 || size.Y <= 0 {
			return o, usagef("--depth-size %q: expected a width and a height, such as 640x480", f.size)
		}
		o.RawSize = size
	}
	return o, nil
}

func init() {
	addAnalysisFlags(intrinsicsFlag)
	addAnalysisFlags(labellerFlag)
}

func labellerFlag(flags *pflag.FlagSet) func(*stance.Options) error {
	name := flags.String("labeller", string(stance.ForestLabeller), "how body parts are labeled in depth: forest, or extrema (geodesic extrema alone)")
	return func(o *stance.Options) error {
		if o.Labeller = stance.Labeller(*name); o.Labeller != stance.ForestLabeller && o.Labeller != stance.ExtremaLabeller {
			return usagef("--labeller %q: use %s or %s", *name, stance.ForestLabeller, stance.ExtremaLabeller)
		}
		return nil
	}
}

func intrinsicsFlag(flags *pflag.FlagSet) func(*stance.Options) error {
	values := flags.Float64Slice("intrinsics", nil, "the depth camera's `FX,FY,CX,CY` or just its focal length, in pixels (default: by the size of its maps)")
	flags.Lookup("intrinsics").DefValue = ""
	return func(o *stance.Options) error {
		if n := len(*values); n == 3 || n > 4 {
			return usagef("--intrinsics has %d numbers: expected F, FX,FY or FX,FY,CX,CY", n)
		}
		var v [4]float64
		copy(v[:], *values)
		o.Camera = stance.DepthCamera{FX: v[0], FY: v[1], CX: v[2], CY: v[3]}
		if err := o.Camera.Check(); err != nil {
			return usagef("--intrinsics: %v", err)
		}
		return nil
	}
}
