package photo

import "image"

// field is a number for each cell: values[y*width+x].
type field struct {
	values        []float32
	width, height int
}

// upscaleAndThreshold resizes the field bilinearly, and returns 255 where it is above 0.
func (f field) upscaleAndThreshold(size image.Point) *image.Gray {
	type tap struct {
		first, second int
		alpha         float32
	}
	tapAt := func(at, size, cells int) tap {
		position := max((float32(at)+0.5)*float32(cells)/float32(size)-0.5, 0)
		return tap{int(position), min(int(position)+1, cells-1), position - float32(int(position))}
	}
	columns := make([]tap, size.X)
	for x := range columns {
		columns[x] = tapAt(x, size.X, f.width)
	}
	out, line := image.NewGray(image.Rectangle{Max: size}), make([]float32, f.width)
	for y := range size.Y {
		rows := tapAt(y, size.Y, f.height)
		upper, lower := f.values[rows.first*f.width:], f.values[rows.second*f.width:]
		for x := range line {
			line[x] = upper[x] + rows.alpha*(lower[x]-upper[x])
		}
		pixels := out.Pix[y*out.Stride:]
		for x, c := range columns {
			if line[c.first]+c.alpha*(line[c.second]-line[c.first]) > 0 {
				pixels[x] = 255
			}
		}
	}
	return out
}
