// Package export writes keypoints, landmarks and annotations in the file formats of other tools.
// Memory does not grow with the number of frames. docs/exports.md specifies each format.
package export

import (
	"bufio"
	"cmp"
	"io"
	"strconv"
)

// bufferedFile is a buffered destination. A write error is sticky, so only the last write needs checking.
type bufferedFile struct {
	*bufio.Writer
	file io.Closer
}

func newBufferedFile(file io.WriteCloser) bufferedFile {
	return bufferedFile{bufio.NewWriterSize(file, 64<<10), file}
}

func (f bufferedFile) Close() error { return cmp.Or(f.Flush(), f.file.Close()) }

// appendNumbers appends each value and a comma.
func appendNumbers(b []byte, values ...float64) []byte {
	for _, v := range values {
		b = append(strconv.AppendFloat(b, v, 'f', -1, 64), ',')
	}
	return b
}

// closeList replaces the trailing comma of a JSON list, if there is one, with suffix.
func closeList(b []byte, suffix string) []byte {
	if b[len(b)-1] == ',' {
		b = b[:len(b)-1]
	}
	return append(b, suffix...)
}
