package render

import (
	"image/color"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
)

var (
	white     = color.NRGBA{255, 255, 255, 255}
	nearBlack = color.NRGBA{16, 18, 24, 255}
	alertRed  = color.NRGBA{235, 45, 55, 255}
	skinColor = color.NRGBA{255, 214, 120, 255}
)

// palette is light enough for dark text, and reserves red for falls.
var palette = [...]color.NRGBA{
	{64, 200, 255, 255}, {255, 190, 50, 255}, {110, 230, 110, 255}, {245, 130, 235, 255}, {60, 230, 205, 255},
	{175, 155, 255, 255}, {225, 240, 80, 255}, {255, 165, 130, 255}, {130, 170, 255, 255}, {255, 200, 220, 255},
}

func idColor(id int) color.NRGBA { return palette[max(id-1, 0)%len(palette)] }

func personColor(p *stance.Person) color.NRGBA {
	if timeline.StateOf(p) == timeline.Fallen {
		return alertRed
	}
	return idColor(p.ID)
}

// StateColor is the color of a state in timelines.
func StateColor(state timeline.State) color.NRGBA {
	switch state {
	case timeline.State(stance.Standing):
		return color.NRGBA{70, 185, 130, 255}
	case timeline.State(stance.Sitting):
		return color.NRGBA{80, 155, 240, 255}
	case timeline.State(stance.Squatting):
		return color.NRGBA{240, 195, 70, 255}
	case timeline.State(stance.Lying):
		return color.NRGBA{175, 130, 235, 255}
	case timeline.Fallen:
		return alertRed
	default:
		return color.NRGBA{150, 155, 165, 255}
	}
}

// withOpacity returns c with the given opacity, 0..1.
func withOpacity(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// contrastingTextColor returns a text color that is legible on background.
func contrastingTextColor(background color.NRGBA) color.NRGBA {
	if luma, _, _ := color.RGBToYCbCr(background.R, background.G, background.B); luma < 128 {
		return white
	}
	return nearBlack
}
