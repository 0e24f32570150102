package camera

import (
	"image"
	"log/slog"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/video"
)

var (
	door      = image.Rect(20, 20, 50, 100)
	frameSize = image.Pt(160, 120)
)

func renderOutline(img *image.YCbCr, people ...stance.Person) *image.Gray {
	o := outlineRenderer{due: epoch}
	return o.update(epoch, video.Frame{Image: img}, &stance.Result{Size: frameSize, People: people})
}

func countDrawnPixels(drawing *image.Gray, region image.Rectangle) (count int) {
	for y := region.Min.Y; y < region.Max.Y; y++ {
		for x := region.Min.X; x < region.Max.X; x++ {
			if drawing.GrayAt(x, y).Y > 0 {
				count++
			}
		}
	}
	return count
}

func fillEllipse(img *image.YCbCr, cx, cy, rx, ry int, level uint8) {
	for y := -ry; y <= ry; y++ {
		for x := -rx; x <= rx; x++ {
			if x*x*ry*ry+y*y*rx*rx <= rx*rx*ry*ry {
				img.Y[img.YOffset(cx+x, cy+y)] = level
			}
		}
	}
}

func TestOutlineOmitsTrackedPeople(t *testing.T) {
	person := stance.Box{100, 30, 20, 70}
	drawing := renderOutline(fillRect(fillRect(newGrayImage(90), door, 200), person.Rect(), 10), stance.Person{Box: person})
	if countDrawnPixels(drawing, door.Inset(-2)) < 200 || countDrawnPixels(drawing, person.Rect().Inset(-10)) > 0 {
		t.Error("expected the door and not the person")
	}
}

func TestOutlineOmitsUndetectedFace(t *testing.T) {
	for radius := 6; radius <= 30; radius += 4 {
		img := fillRect(newGrayImage(90), door, 200)
		fillEllipse(img, 110, 60, radius*4/5, radius, 190)
		fillEllipse(img, 110-radius/3, 60-radius/4, radius/6, radius/6, 20)
		fillEllipse(img, 110+radius/3, 60-radius/4, radius/6, radius/6, 20)
		fillEllipse(img, 110, 60+radius/2, radius/4, radius/6, 40)
		drawing := renderOutline(img)
		if count := countDrawnPixels(drawing, image.Rect(70, 0, 160, 120)); count > 0 || countDrawnPixels(drawing, door.Inset(-2)) < 200 {
			t.Errorf("radius %d: %d pixels on the face, or no door", radius, count)
		}
	}
}

func TestOutlineOmitsIgnoreZonesAtOnce(t *testing.T) {
	c := New(config.Camera{Name: "Hall"}, Hooks{Changed: new(notify.Signal), Log: slog.New(slog.DiscardHandler)})
	publish := func() {
		c.publishResult(&stance.Result{Size: frameSize}, nil, nil, renderOutline(fillRect(newGrayImage(90), door, 200)))
	}
	publish()
	ignoreUpperHalf := func() {
		c.SetZones([]stance.Zone{{Name: "Bathroom", Kind: stance.Ignore, Points: [][2]float64{{0, 0}, {1, 0}, {1, 0.5}, {0, 0.5}}}})
	}
	for _, step := range []func(){ignoreUpperHalf, publish} {
		step()
		upper, lower := countDrawnPixels(c.Outline(), image.Rect(0, 0, 160, 60)), countDrawnPixels(c.Outline(), image.Rect(0, 60, 160, 120))
		if upper > 0 || lower < 100 {
			t.Errorf("%d pixels inside the zone and %d outside", upper, lower)
		}
	}
}
