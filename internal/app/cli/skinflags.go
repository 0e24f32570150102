package cli

import (
	"github.com/spf13/pflag"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

func init() {
	addAnalysisFlags(skinFlag)
	addOutput(maskOutput("skin-masks", "write the face and hands of every frame to `PATH`, like --masks",
		func(r *stance.Result) stance.Mask { return r.Skin }))
}

func skinFlag(flags *pflag.FlagSet) func(*stance.Options) error {
	name := flags.String("skin", string(skin.Adaptive), "the skin color `MODEL`: adaptive, rectangle, mahalanobis or chromaticity")
	return func(o *stance.Options) error {
		kind, err := skin.Parse(*name)
		if err != nil {
			return usagef("--skin: %v", err)
		}
		o.Skin = stance.SkinModel(kind)
		return nil
	}
}
