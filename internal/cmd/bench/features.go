//go:build linux

package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/video"
)

// measurement is a row of a table. Its cost is the seconds for one whole clip.
type measurement struct {
	name string
	cost func() float64
}

// printPerFrame prints milliseconds a frame, with a column for each size.
func (b *bench) printPerFrame(sizes []image.Point, prepare func(image.Point) (frames int), measurements []measurement) {
	rows := make([][]string, len(measurements))
	for _, size := range sizes {
		frames := prepare(size)
		for i, m := range measurements {
			rows[i] = append(rows[i], formatNumber(1000*b.measureMinimum(m.cost)[0]/float64(frames)))
		}
	}
	for i, m := range measurements {
		printRow(append([]string{m.name}, rows[i]...)...)
	}
}

func printSizeHeading(title string, sizes []image.Point) {
	columns := []string{""}
	for _, size := range sizes {
		columns = append(columns, sizeName(size))
	}
	printHeading(title+", in milliseconds a frame", columns...)
}

// measureLibrary measures the time inside AnalyzeInto, which uses one thread.
func measureLibrary(options stance.Options, open func() (*video.Source, error)) func() float64 {
	return func() (seconds float64) {
		source, analyzer, result := mustGet(open()), mustGet(stance.New(options)), new(stance.Result)
		defer source.Close()
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for {
			frame, err := source.Read()
			if errors.Is(err, io.EOF) {
				return seconds
			}
			must(err)
			startTime := threadSeconds()
			must(analyzer.AnalyzeInto(result, frame))
			seconds += threadSeconds() - startTime
		}
	}
}

func (b *bench) openClip() (*video.Source, error) {
	return video.Open(context.Background(), b.path("clip.y4m"), video.Options{})
}

func (b *bench) printScenes() {
	printSizeHeading("The default analysis", sizes())
	for _, name := range scenes() {
		b.printPerFrame(sizes(), func(size image.Point) int { return b.makeClips(name, size) }, []measurement{
			{name + ": library", measureLibrary(stance.Options{}, b.openClip)},
			{name + ": YUV4MPEG2 file to JSON", b.measureCPU("analyze clip.y4m --json out.jsonl")},
			{name + ": H.264 file to JSON", b.measureCPU("analyze clip.mp4 --json out.jsonl")},
			{name + ": ffmpeg's decoding alone", b.measureDecoding},
		})
	}
}

func (b *bench) measureDecoding() float64 {
	return run(newCommand(b.dir, "ffmpeg -i clip.mp4 -f null -")).cpuSeconds
}

func (b *bench) printFeatures() {
	printSizeHeading("Each feature on one near person, from a YUV4MPEG2 file unless it says otherwise", sizes())
	must(os.MkdirAll(b.path("archive"), 0o777))
	must(os.Symlink("../clip.mp4", b.path("archive/clip.mp4")))
	var seconds float64
	prepare := func(size image.Point) int {
		frames := b.makeClips("near", size)
		seconds = float64(frames) / rate
		b.writeList("video", "clip.y4m", seconds)
		return frames
	}
	b.printPerFrame(sizes(), prepare, []measurement{
		{"summary", b.measureCPU("analyze clip.y4m")},
		{"JSON", b.measureCPU("analyze clip.y4m --json out.jsonl")},
		{"JSON, from a pipe", b.measurePiped},
		{"JSON with --rle", b.measureCPU("analyze clip.y4m --json out.jsonl --rle")},
		{"JSON, no detector", b.measureCPU("analyze clip.y4m --json out.jsonl --detector none")},
		{"JSON, detector on every frame", b.measureCPU("analyze clip.y4m --json out.jsonl --detector-rate all")},
		{"JSON with landmarks", b.measureCPU("analyze clip.y4m --json out.jsonl --landmarks")},
		{"CSV, COCO and ELAN", b.measureCPU("analyze clip.y4m --csv out.csv --coco out.coco.json --elan out.eaf")},
		{"OpenPose", b.measureCPU("analyze clip.y4m --openpose out.openpose")},
		{"close-up, library", measureLibrary(stance.Options{View: stance.Closeup}, b.openClip)},
		{"close-up to JSON", b.measureCPU("analyze clip.y4m --view closeup --json out.jsonl")},
		{"train", b.measureCPU("train list.csv -o poses.model")},
		{"poses to JSON", b.measureCPU("analyze clip.y4m --poses poses.model --json out.jsonl")},
		{"masks as YUV4MPEG2", b.measureCPU("analyze clip.y4m --masks -")},
		{"masks as FFV1", b.measureCPU("analyze clip.y4m --masks out.mkv")},
		{"paths", b.measureCPU("analyze clip.y4m --paths out.png")},
		{"render as YUV4MPEG2", b.measureCPU("analyze clip.y4m --render -")},
		{"render as H.264", b.measureCPU("analyze clip.y4m --render out.mp4")},
		{"encode, from H.264", b.measureCPU("encode clip.mp4 -o out.mp4")},
		{"batch, from H.264", func() float64 { return run(b.newBatchCommand("archive")).cpuSeconds }},
		{"serve, from H.264", func() float64 {
			stop := start(b.newStanceCommand("serve clip.mp4 --data data --listen 127.0.0.1:0"))
			time.Sleep(time.Duration(seconds * float64(time.Second))) // a file plays in real time
			return stop()
		}},
	})
}

func (b *bench) measurePiped() float64 {
	file := mustGet(os.Open(b.path("clip.y4m")))
	defer file.Close()
	cmd := b.newStanceCommand("analyze - --json out.jsonl")
	cmd.Stdin = struct{ io.Reader }{file} // not a file, so it goes through a pipe
	return run(cmd).cpuSeconds
}

// writeList writes a training list that labels the halves of a clip's last two thirds as two poses.
func (b *bench) writeList(column, file string, seconds float64) {
	list := fmt.Sprintf("label,%s,start,end\none,%s,%.2f,%.2f\ntwo,%[2]s,%.2[4]f,\n", column, file, seconds/3, 2*seconds/3)
	must(os.WriteFile(b.path("list.csv"), []byte(list), 0o666))
}

func (b *bench) printDepth() {
	sizes := []image.Point{{320, 240}, {640, 480}}
	printSizeHeading("Synthetic depth", sizes)
	open := func() (*video.Source, error) {
		return video.OpenDepth(context.Background(), b.path("depth.raw"), "", video.DepthOptions{RawSize: b.depthSize})
	}
	for _, name := range scenes() {
		b.printPerFrame(sizes, func(size image.Point) int { return b.makeDepth(name, size) }, []measurement{
			{name + ": library", measureLibrary(stance.Options{}, open)},
			{name + ": raw file to JSON", func() float64 {
				return b.measureCPU("analyze --depth depth.raw --json out.jsonl --depth-size " + sizeName(b.depthSize))()
			}},
			{name + ": FFV1 file to JSON", b.measureCPU("analyze --depth depth.mkv --json out.jsonl")},
		})
	}
}

func (b *bench) makeDepth(name string, size image.Point) (frames int) {
	s := newScene(name)
	s.Depth, b.depthSize = true, size
	must(atomicfile.Write(b.path("depth.raw"), func(w io.Writer) error {
		for frame := range s.Renderer(size.X, size.Y).Frames(rate) {
			must(binary.Write(w, binary.LittleEndian, frame.Depth.Pix))
			frames++
		}
		return nil
	}))
	b.runFFmpeg("-f rawvideo -pix_fmt gray16le -s " + sizeName(size) + " -i depth.raw -c:v ffv1 depth.mkv")
	return frames
}

func (b *bench) printCommands() {
	printHeading("Whole commands, in milliseconds", "", "CPU")
	b.runFFmpeg("-i " + b.source("near") + " -frames:v 1 -s 640x480 -pix_fmt yuv420p one.y4m")
	lines := []string{"version", "analyze one.y4m --json out.jsonl", "demo"}
	for _, size := range sizes() {
		photo := sizeName(size) + ".jpg"
		b.runFFmpeg("-ss 5 -i " + b.source("near") + " -frames:v 1 -s " + sizeName(size) + " " + photo)
		lines = append(lines, "skin "+photo+" -o out.png")
	}
	for _, line := range lines {
		printRow("`stance "+line+"`", formatNumber(1000*b.measureMinimum(b.measureCPU(line))[0]))
	}
}
