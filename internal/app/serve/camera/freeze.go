package camera

import (
	"hash/crc32"
	"image"
	"slices"
	"time"

	"github.com/stance/stance/video"
)

const (
	// A key frame is sampled in patches of one macroblock, on a grid of at most maxPatchColumns by maxPatchRows.
	patchSize       = 16
	maxPatchColumns = 24
	maxPatchRows    = 16
	// minContrast is the luma range of a textured patch. Flat patches encode identically despite noise.
	minContrast = 32
	// historyLength key frames are compared, since rate control cycles through several encodings of one image.
	historyLength = 8
	// A key frame is a repeat from freezeFraction of identical textured patches, until one has under thawFraction.
	freezeFraction = 0.6
	thawFraction   = 0.25
	// maxKeyFrameInterval is the time after which a stream without key frames is compared anyway.
	maxKeyFrameInterval = 10 * time.Minute

	// Motion is a change of more than motionThreshold luma levels, on a square grid of sample points.
	motionGridSize  = 32
	motionThreshold = 24
	// A change in fewer than minChangedLines rows or columns of a grid has the shape of an on-screen clock.
	minChangedLines = 4
)

// freezeDetector detects a stream that continues while its image does not change.
//
// In a static scene, noise reduction makes all frames between two key frames identical, so those prove nothing.
// But each key frame encodes the sensor's noise anew, whereas a frozen image is encoded to the same pixels
// again, apart from an on-screen clock and the blocks predicted from it. So a stream is frozen when a key frame
// repeats an earlier one and there is no motion. Motion keeps a clip that plays in a loop live.
type freezeDetector struct {
	size         image.Point
	history      [][]uint32 // the patch checksums of the latest key frames
	motionLuma   [motionGridSize * motionGridSize]uint8
	wasKeyFrame  bool
	keyFrameTime time.Time
	isRepeating  bool
	liveTime     time.Time // of the latest evidence that the stream is live
}

// update returns how long the stream has been frozen, or 0.
func (d *freezeDetector) update(now time.Time, frame video.Frame) time.Duration {
	if size := frame.Image.Rect.Size(); size != d.size {
		*d = freezeDetector{size: size, keyFrameTime: now, liveTime: now}
	}
	// A new connection may start with a cached copy of the latest key frame.
	isCached := frame.Time == 0 && d.history != nil
	if frame.KeyFrame && !isCached || now.Sub(d.keyFrameTime) > maxKeyFrameInterval {
		d.keyFrameTime, d.isRepeating = now, d.compareKeyFrame(frame.Image, frame.KeyFrame && d.wasKeyFrame)
		if !d.isRepeating {
			d.liveTime = now
		}
	}
	d.wasKeyFrame = frame.KeyFrame
	if d.detectMotion(frame.Image) {
		d.isRepeating, d.liveTime = false, now
	}
	if !d.isRepeating {
		return 0
	}
	return now.Sub(d.liveTime)
}

// compareKeyFrame reports whether img repeats the history, and adds it to the history.
func (d *freezeDetector) compareKeyFrame(img *image.YCbCr, isIntraOnly bool) bool {
	columns, rows := min(d.size.X/patchSize, maxPatchColumns), min(d.size.Y/patchSize, maxPatchRows)
	checksums := make([]uint32, columns*rows)
	var changes changeProfile
	var texturedCount, identicalCount float64
	for i := range checksums {
		column, row := i%columns, i/columns
		x, y := column*(d.size.X/patchSize)/columns*patchSize, row*(d.size.Y/patchSize)/rows*patchSize
		checksum, isTextured := samplePatch(img, x, y)
		checksums[i] = checksum
		isIdentical := slices.ContainsFunc(d.history, func(earlier []uint32) bool { return earlier[i] == checksum })
		if !isIdentical {
			changes.add(column, row)
		}
		if isTextured {
			texturedCount++
		}
		if isTextured && isIdentical {
			identicalCount++
		}
	}
	isFirst := d.history == nil
	d.history = append(d.history[max(len(d.history)+1-historyLength, 0):], checksums)
	switch {
	case isFirst:
		return false
	case isIntraOnly || texturedCount < float64(len(checksums))/10:
		// In MJPEG, and in a dark room, many patches of a live image are identical, and a clock affects only its own.
		return !changes.exceedsClock(1)
	case d.isRepeating:
		return identicalCount >= thawFraction*texturedCount
	}
	return identicalCount >= freezeFraction*texturedCount
}

func samplePatch(img *image.YCbCr, x, y int) (checksum uint32, isTextured bool) {
	low, high := uint8(255), uint8(0)
	for offset := range patchSize {
		row := img.Y[img.YOffset(x, y+offset):][:patchSize]
		checksum = crc32.Update(checksum, castagnoliTable, row)
		low, high = min(low, slices.Min(row)), max(high, slices.Max(row))
	}
	return checksum, high-low >= minContrast
}

// castagnoliTable selects the polynomial that processors compute in hardware.
var castagnoliTable = crc32.MakeTable(crc32.Castagnoli)

// detectMotion compares img with the image of the previous motion.
func (d *freezeDetector) detectMotion(img *image.YCbCr) bool {
	var luma [len(d.motionLuma)]uint8
	var changes changeProfile
	for i, previous := range d.motionLuma {
		column, row := i%motionGridSize, i/motionGridSize
		luma[i] = img.Y[img.YOffset(column*d.size.X/motionGridSize, row*d.size.Y/motionGridSize)]
		if max(luma[i], previous)-min(luma[i], previous) > motionThreshold {
			changes.add(column, row)
		}
	}
	if !changes.exceedsClock(2) { // requantization changes single pixels on sharp edges
		return false
	}
	d.motionLuma = luma
	return true
}

// changeProfile counts the changed cells in each column and row of a grid.
type changeProfile struct{ columns, rows [motionGridSize]uint8 }

func (p *changeProfile) add(column, row int) {
	p.columns[column]++
	p.rows[row]++
}

// exceedsClock reports whether the changes are more than a line of text in either direction.
// Rows and columns with fewer than minCellCount changes are ignored.
func (p *changeProfile) exceedsClock(minCellCount uint8) bool {
	countLines := func(cellCounts []uint8) (lineCount int) {
		for _, cellCount := range cellCounts {
			if cellCount >= minCellCount {
				lineCount++
			}
		}
		return lineCount
	}
	return min(countLines(p.columns[:]), countLines(p.rows[:])) >= minChangedLines
}
