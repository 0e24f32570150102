package camera

import (
	"image"
	"math"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

// gridWidth is the maximum width of the silhouette grid. It keeps a view to about 1 kB a person.
const gridWidth = 320

// View is one frame as the page draws it. It is immutable.
type View struct {
	Camera string `json:"camera"`
	// Time is in seconds, and only its differences mean anything.
	Time float64 `json:"time"`
	// Grid is the width and height of the coordinate space of Silhouettes.
	Grid        [2]int       `json:"grid"`
	Silhouettes []Silhouette `json:"figures"`

	// encodeJPEG is nil unless the user has turned pixels on.
	encodeJPEG func() []byte
}

// Silhouette is one person's silhouette.
type Silhouette struct {
	ID      int            `json:"id"`
	Posture stance.Posture `json:"posture"`
	Care    CareState      `json:"care"`
	Fallen  bool           `json:"fallen"`
	Box     [4]int         `json:"box"`
	// Rects are left, top, width and height of each rectangle of the silhouette in turn.
	Rects []int16 `json:"rects"`
	// Keypoints are the 17 joints in COCO order, or none without the detector.
	Keypoints []stance.Keypoint `json:"keypoints,omitempty"`
}

// JPEG is the camera's own image, or nil unless the user has turned pixels on.
func (v *View) JPEG() []byte {
	if v == nil || v.encodeJPEG == nil {
		return nil
	}
	return v.encodeJPEG()
}

func newView(c *Camera, frame video.Frame, r *stance.Result, people []Person) *View {
	grid := stance.WorkingSize(r.Size)
	if grid.X > gridWidth {
		grid = image.Pt(gridWidth, max(r.Size.Y*gridWidth/r.Size.X, 1))
	}
	v := &View{Camera: c.id, Time: frame.Time, Grid: [2]int{grid.X, grid.Y}, Silhouettes: make([]Silhouette, len(r.People))}
	for i := range r.People {
		p := &r.People[i]
		box := scale(p.Box.Rect(), r.Size, grid)
		rects := make([]int16, 0, 8*box.Dy())
		for rect := range p.Silhouette.Rects(grid) {
			rects = append(rects, int16(rect.Min.X), int16(rect.Min.Y), int16(rect.Dx()), int16(rect.Dy()))
		}
		v.Silhouettes[i] = Silhouette{
			p.ID, p.Posture, people[i].Care, people[i].Fallen, [4]int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}, rects,
			scaleKeypoints(p.Keypoints, float64(grid.X)/float64(r.Size.X)),
		}
	}
	return v
}

// scaleKeypoints rounds to one decimal, which keeps the JSON short.
func scaleKeypoints(keypoints []stance.Keypoint, factor float64) []stance.Keypoint {
	round := func(value float64) float64 { return math.Round(10*value) / 10 }
	scaled := make([]stance.Keypoint, len(keypoints))
	for i, k := range keypoints {
		scaled[i] = stance.Keypoint{X: round(factor * k.X), Y: round(factor * k.Y), Score: round(k.Score)}
	}
	return scaled
}

func scale(r image.Rectangle, from, to image.Point) image.Rectangle {
	return image.Rect(r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y, r.Max.X*to.X/from.X, r.Max.Y*to.Y/from.Y)
}
