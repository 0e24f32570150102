package surface

import (
	"image"

	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/blob"
)

// The dimensions of a Map, at any image size.
const (
	mapWidth, mapHeight = 64, 48

	maxVotes = 16
)

// Map holds, for each cell of the image, the votes for floor minus those for furniture. The votes saturate, so that new
// evidence soon overrides the old after furniture has moved. The zero value knows nothing.
type Map [mapWidth * mapHeight]int8

func (m *Map) vote(index int, votes int8) { m[index] = min(max(m[index]+votes, -maxVotes), maxVotes) }

// addFloor votes for the floor around the feet of someone who stands in box.
func (m *Map) addFloor(box geom.Box, size image.Point) {
	// In body heights. Behind the feet may be the front of a sofa, but what is lower in the image is floor.
	const aside, behind, inFront = 0.2, 0.07, 0.15
	feet, height := box.Foot(), box.Height()
	toColumn := func(offset float64) int { return int((feet.X + float64(offset*height)) * mapWidth / float64(size.X)) }
	toRow := func(offset float64) int { return int((feet.Y + float64(offset*height)) * mapHeight / float64(size.Y)) }
	for y := max(toRow(-behind), 0); y <= min(toRow(inFront), mapHeight-1); y++ {
		for x := max(toColumn(-aside), 0); x <= min(toColumn(aside), mapWidth-1); x++ {
			m.vote(y*mapWidth+x, 1)
		}
	}
}

// addFurniture votes for furniture under a silhouette.
func (m *Map) addFurniture(silhouette *blob.Blob, size image.Point) {
	forEachCell(silhouette, size, func(index int) { m.vote(index, -1) })
}

// measureOverlap returns the fractions of a silhouette that lie over known floor and over known furniture.
func (m *Map) measureOverlap(silhouette *blob.Blob, size image.Point) (floor, furniture float64) {
	cellCount := 0.0
	forEachCell(silhouette, size, func(index int) {
		if cellCount++; m[index] > 0 {
			floor++
		} else if m[index] < 0 {
			furniture++
		}
	})
	return floor / max(cellCount, 1), furniture / max(cellCount, 1)
}

// forEachCell visits the cells that a silhouette covers, in the first image row of each cell.
func forEachCell(silhouette *blob.Blob, size image.Point, visit func(index int)) {
	for _, run := range silhouette.Runs {
		if scaledY := int(run.Y) * mapHeight; scaledY%size.Y < mapHeight {
			for x := int(run.Left) * mapWidth / size.X; x <= (int(run.Right)-1)*mapWidth/size.X; x++ {
				visit(scaledY/size.Y*mapWidth + x)
			}
		}
	}
}
