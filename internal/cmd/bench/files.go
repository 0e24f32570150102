//go:build linux

package main

import (
	"fmt"
	"image"
	"net"
	"os"
	"os/exec"
	"strings"

	"github.com/stance/stance/internal/synth/testclip"
)

func fullHD() image.Point { return image.Pt(1920, 1080) }

func (b *bench) printDecoding() {
	printHeading("30 seconds of 1080p H.264, in CPU seconds", "", "`ffmpeg -i FILE -f null -`", "`stance analyze FILE --json`", "ratio")
	for _, name := range scenes() {
		b.encode(name, fullHD(), 30*rate)
		costs := b.measureMinimum(b.measureDecoding, b.measureCPU("analyze clip.mp4 --json out.jsonl"))
		printRow(name, fmt.Sprintf("%.2f", costs[0]), fmt.Sprintf("%.2f", costs[1]), fmt.Sprintf("%.2f", costs[1]/costs[0]))
	}
}

func (b *bench) printMemory() {
	const seconds = 20
	printHeading("Peak memory on 1080p H.264 of a crowd, in megabytes", "", "stance", "its ffmpeg")
	b.encode("crowd", fullHD(), seconds*rate)
	for _, c := range []struct {
		minutes int
		flags   string
	}{{1, "--json /dev/null"}, {60, "--json /dev/null"}, {1, "--render -"}} {
		b.runFFmpeg(fmt.Sprintf("-stream_loop %d -i clip.mp4 -c copy long.mp4", c.minutes*60/seconds-1))
		parent, child := measurePeakMegabytes(b.newStanceCommand("analyze long.mp4 " + c.flags))
		printRow(fmt.Sprintf("%d min, `%s`", c.minutes, c.flags), formatNumber(parent), formatNumber(child))
	}
}

// createHardLinks fills dir with hard links to file.
func (b *bench) createHardLinks(file, dir string, copies int) {
	must(os.RemoveAll(b.path(dir)))
	must(os.Mkdir(b.path(dir), 0o777))
	for i := range copies {
		must(os.Link(b.path(file), b.path(fmt.Sprintf("%s/%05d-%s", dir, i, file))))
	}
}

func (b *bench) newBatchCommand(line string) *exec.Cmd {
	must(os.RemoveAll(b.path("results")))
	return b.newStanceCommand("batch -o results " + line)
}

func (b *bench) printBatch() {
	printHeading("Batches of one-minute H.264 clips of one near person at 25 frames a second", "", "camera-hours per core-hour")
	for _, size := range []image.Point{{320, 240}, {640, 480}, fullHD()} {
		b.encode("near", size, 60*rate)
		b.createHardLinks("clip.mp4", "archive", 2)
		printRow(sizeName(size), formatNumber(2*60/b.measureMinimum(func() float64 { return run(b.newBatchCommand("archive")).cpuSeconds })[0]))
	}

	printHeading("Peak memory of a batch of short clips, in megabytes", "files", "stance")
	must(os.WriteFile(b.path("short.y4m"), testclip.Walk(), 0o666))
	for _, files := range []int{1000, 10_000} {
		b.createHardLinks("short.y4m", "archive", files)
		parent, _ := measurePeakMegabytes(b.newBatchCommand("archive"))
		printRow(fmt.Sprint(files), fmt.Sprintf("%.1f", parent))
	}
}

// printCores needs two idle cores.
func (b *bench) printCores() {
	const clips = 16
	b.encode("near", image.Pt(640, 480), 60*rate)
	printHeading(fmt.Sprint(clips, " one-minute H.264 clips of 640x480, in seconds"), "", "time", "ratio")
	b.createHardLinks("clip.mp4", "archive", clips)
	onCores := func(cores string) func() float64 {
		return func() float64 {
			return run(newCommand(b.dir, "taskset -c "+cores, b.newBatchCommand("archive").Args...)).wallSeconds
		}
	}
	compare := func(first, second string, times []float64) {
		printRow(first, fmt.Sprintf("%.2f", times[0]), "")
		printRow(second, fmt.Sprintf("%.2f", times[1]), fmt.Sprintf("%.3f", times[1]/times[0]))
	}
	compare("wall, two cores", "wall, one core", b.measureMinimum(onCores("0,1"), onCores("0")))
	local := func() cost { return run(b.newBatchCommand("archive")) }
	compare("wall, local", "wall, through NATS", b.measureMinimum(func() float64 { return local().wallSeconds }, func() float64 { return b.runQueuedBatch().wallSeconds }))
	compare("CPU, local", "CPU of batch, server and worker", b.measureMinimum(func() float64 { return local().cpuSeconds }, func() float64 { return b.runQueuedBatch().cpuSeconds }))
}

// runQueuedBatch runs the batch through a server and a worker on this machine.
func (b *bench) runQueuedBatch() (c cost) {
	listener := mustGet(net.Listen("tcp", "127.0.0.1:0"))
	must(listener.Close())
	address := listener.Addr().String()
	stopServer := start(newCommand(b.dir, "nats-server --jetstream --store_dir store --addr "+strings.Replace(address, ":", " --port ", 1)))
	defer func() { c.cpuSeconds += stopServer() }()
	worker := b.newStanceCommand("worker --nats " + address)
	log := mustGet(worker.StderrPipe())
	stopWorker := start(worker)
	defer func() { c.cpuSeconds += stopWorker() }()
	mustGet(log.Read(make([]byte, 256))) // its first line says that it is ready
	return run(b.newBatchCommand("archive --nats " + address))
}
