package ffmpeg

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
)

// Encoding is an ffmpeg command that writes one video file.
type Encoding struct {
	// Command has the inputs and the output options, but not the video encoder or the output path.
	Command
	// Codec names ffmpeg's video encoder. It is always explicit, since the default depends on the build.
	Codec string
	Path  string
	// Progress, if set, receives the number of frames encoded so far.
	Progress func(frameCount int)
}

// Encoder is a running Encoding. End it with Finish or Kill.
type Encoder struct {
	*Process
	encoding   Encoding
	frameCount int
	writeErr   error
}

// writeErrorPattern matches the muxer errors after which ffmpeg 5 still exits with status 0.
var writeErrorPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[(?:error|fatal)\] .*?(Error (?:writing trailer|closing file)).*(: [^:]+)$`)
})

// StartEncoder starts an encoding, which is killed when ctx ends.
func StartEncoder(ctx context.Context, encoding Encoding) (e *Encoder, err error) {
	e = &Encoder{encoding: encoding}
	command := encoding.Command
	command.Log = e.parseLogLine
	command.Args = slices.Concat([]string{"-progress", "pipe:2"}, command.Args,
		[]string{"-c:v", encoding.Codec, "-fflags", "+bitexact", "-y", File(encoding.Path)}) // bitexact: no random IDs
	e.Process, err = Start(ctx, command)
	return e, err
}

func (e *Encoder) parseLogLine(line []byte) {
	if text, ok := bytes.CutPrefix(line, []byte("frame=")); ok {
		if count, err := strconv.Atoi(string(text)); err == nil {
			e.frameCount = count
			if e.encoding.Progress != nil {
				e.encoding.Progress(count)
			}
		}
	} else if match := writeErrorPattern().FindSubmatch(line); match != nil {
		e.writeErr = errors.New(string(match[1]) + string(match[2]))
	}
	if e.encoding.Log != nil {
		e.encoding.Log(line)
	}
}

// Finish waits for ffmpeg, and verifies that the file can be read back with every encoded frame.
func (e *Encoder) Finish(ctx context.Context) error {
	if err := e.Wait(); err != nil {
		return cmp.Or(checkEncoderAvailable(ctx, e.encoding.Codec), err)
	}
	if stat, err := os.Stat(e.encoding.Path); e.writeErr != nil || err != nil || !stat.Mode().IsRegular() {
		return cmp.Or(e.writeErr, err) // a pipe cannot be read back
	}
	packetCount, err := countPackets(ctx, e.encoding.Path)
	if err == nil && packetCount != e.frameCount {
		err = fmt.Errorf("%d of %d frames are readable", packetCount, e.frameCount)
	}
	if err != nil {
		return fmt.Errorf("the encoded video failed verification (is the disk full?): %w", err)
	}
	return nil
}

// checkEncoderAvailable returns an error only if ffmpeg lists its encoders and codec is not among them.
func checkEncoderAvailable(ctx context.Context, codec string) error {
	if list, err := Run(ctx, "-encoders"); err == nil && !bytes.Contains(list, []byte(" "+codec+" ")) {
		return fmt.Errorf("this ffmpeg was built without the encoder %s, which the output format needs: install a build that has it", codec)
	}
	return nil
}

// countPackets demuxes the video stream of a file without decoding it.
func countPackets(ctx context.Context, path string) (count int, err error) {
	process, err := Start(ctx, Command{Args: []string{"-i", File(path), "-map", "0:v:0", "-c", "copy", "-f", "framecrc", "pipe:1"}})
	if err != nil {
		return 0, err
	}
	lines := bufio.NewScanner(process.Stdout)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte("0,")) { // the stream index
			count++
		}
	}
	return count, cmp.Or(process.Wait(), lines.Err())
}
