package cli

import (
	"image/png"
	"io"

	"github.com/spf13/cobra"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/video"
)

func init() { addCommand(skinCommand) }

func skinCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skin IMAGE -o MASK.png",
		Short: "Find the skin in a photograph",
		Long: `Write the skin pixels of a photograph as a PNG mask, 255 on 0.

IMAGE is a JPEG, PNG, WebP, BMP, TIFF or GIF image. The mask is upright, as a viewer shows the photograph.`,
		Example: `  stance skin family.jpg -o mask.png
  stance skin family.jpg --skin rectangle -o mask.png`,
		Args: cobra.ExactArgs(1),
	}
	path := cmd.Flags().StringP("output", "o", "", "write the mask to `PATH`, a .png or - for standard output")
	_ = cmd.MarkFlagRequired("output") // it fails only for a flag that does not exist
	applySkin := skinFlag(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var options stance.Options
		if err := applySkin(&options); err != nil {
			return err
		}
		if err := checkOutput(cmd, *path, videoFormats{".png": nil}, args[0]); err != nil {
			return err
		}
		return writeSkin(cmd.OutOrStdout(), *path, args[0], options.Skin)
	}
	return cmd
}

// checkOutput rejects an --output that has an unsupported extension or would overwrite the input.
func checkOutput(cmd *cobra.Command, path string, formats videoFormats, input string) error {
	t := target{outputKind{flag: "output", validate: formats.check}, path}
	if err := t.checkConflicts(nil); err != nil {
		return err
	}
	return targets{t}.checkInputsUntouched(cmd.InOrStdin(), input)
}

func writeSkin(stdout io.Writer, path, input string, model stance.SkinModel) error {
	photo, err := video.ReadImage(input)
	if err != nil {
		return err
	}
	mask, err := stance.FindSkin(photo, model)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, mask) }
	if path == "-" {
		return write(stdout)
	}
	return atomicfile.Write(path, write)
}
