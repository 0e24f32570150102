package video

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"iter"
	"math"
	"strings"

	"github.com/stance/stance/internal/imgproc/resize"
)

// rowDropFilters makes ffmpeg drop the rows that the analysis skips in frames of the given size.
// Crop and field only move pointers, and scale works only after a change of size in mid-stream.
func rowDropFilters(size image.Point) string {
	first, halvings, count := resize.SampledRows(size)
	if halvings == 0 {
		return ""
	}
	return fmt.Sprintf("scale=iw:%d,format=yuv420p|yuvj420p,crop=iw:%d:0:%d:exact=1,%s",
		size.Y, (count-1)<<halvings+2, first, strings.Repeat("field,", halvings))
}

// mp4Size reads the display size from the header of an MP4 or QuickTime file's first video track.
// It is zero for any other file.
func mp4Size(file io.ReaderAt) (size image.Point) {
	for movie := range findBoxes(io.NewSectionReader(file, 0, math.MaxInt64), "moov") {
		for track := range findBoxes(movie, "trak") {
			for header := range findBoxes(track, "tkhd") {
				var end struct { // in fixed point, 16.16
					Matrix        [9]int32
					Width, Height uint32
				}
				length := int64(binary.Size(end))
				_ = binary.Read(io.NewSectionReader(header, header.Size()-length, length), binary.BigEndian, &end)
				if size = image.Pt(int(end.Width>>16), int(end.Height>>16)); end.Matrix[0] == 0 { // rotated by 90 or 270 degrees
					size.X, size.Y = size.Y, size.X
				}
				if checkSize(size) == nil {
					return size
				}
			}
		}
	}
	return image.Point{}
}

// findBoxes yields the contents of the boxes of one type, among the first few.
func findBoxes(in *io.SectionReader, kind string) iter.Seq[*io.SectionReader] {
	return func(yield func(*io.SectionReader) bool) {
		const maxBoxCount, shortHeaderSize, longHeaderSize = 16, 8, 16
		var header [longHeaderSize]byte
		for i, offset := 0, int64(0); i < maxBoxCount; i++ {
			n, _ := in.ReadAt(header[:], offset)
			length, headerSize := int64(binary.BigEndian.Uint32(header[:])), int64(shortHeaderSize)
			if length == 1 {
				length, headerSize = int64(binary.BigEndian.Uint64(header[shortHeaderSize:])), longHeaderSize
			}
			if int64(n) < headerSize || length < headerSize {
				return
			}
			if string(header[4:8]) == kind && !yield(io.NewSectionReader(in, offset+headerSize, length-headerSize)) {
				return
			}
			offset += length
		}
	}
}
