package resize

import "image"

// FindActiveArea narrows an image's bounds by the black bars that pad it, each up to a quarter of its size.
func FindActiveArea(img *image.YCbCr) image.Rectangle {
	const maxBlackLevel, samples = Black + 8, 24 // level; points along a bar
	r, size := img.Rect, img.Rect.Size()
	isBlack := func(x, y, dx, dy int) bool {
		for i := range samples {
			if img.Y[img.YOffset(x+dx*i/samples, y+dy*i/samples)] > maxBlackLevel {
				return false
			}
		}
		return true
	}
	for r.Min.X < size.X/4 && isBlack(r.Min.X, 0, 0, size.Y) && isBlack(r.Max.X-1, 0, 0, size.Y) {
		r.Min.X, r.Max.X = r.Min.X+1, r.Max.X-1
	}
	for r.Min.Y < size.Y/4 && isBlack(0, r.Min.Y, size.X, 0) && isBlack(0, r.Max.Y-1, size.X, 0) {
		r.Min.Y, r.Max.Y = r.Min.Y+1, r.Max.Y-1
	}
	const ringing = 2 // pixels; also the bars may differ by one
	inset := image.Pt(min(r.Min.X, ringing), min(r.Min.Y, ringing))
	return image.Rectangle{r.Min.Add(inset), r.Max.Sub(inset)}
}
