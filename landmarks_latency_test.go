//go:build unix

package stance_test

import (
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/osc"
	"github.com/stance/stance/internal/synth"
	"github.com/stance/stance/video"
)

func readCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for an invalid argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// loadBenchmarkFrames returns the video that STANCE_BENCH_VIDEO names, or else a drawn signer at 640x480.
func loadBenchmarkFrames(b *testing.B) []video.Frame {
	path := os.Getenv("STANCE_BENCH_VIDEO")
	if path == "" {
		return listFrames(renderSigner(640, 480, 30))
	}
	source, err := video.Open(b.Context(), path, video.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer source.Close()
	return copyFrames(func(yield func(video.Frame, *synth.GroundTruth) bool) {
		for {
			frame, err := source.Read()
			if err != nil && !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
			if err != nil || !yield(frame, nil) {
				return
			}
		}
	})
}

// BenchmarkLandmarkLatency measures from a decoded frame to its last OSC datagram, with the detector on every frame.
func BenchmarkLandmarkLatency(b *testing.B) {
	receiver, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer receiver.Close()
	sender, err := osc.NewSender(receiver.LocalAddr().String(), osc.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer sender.Close()
	analyzeNext := newLoopingAnalyzer(b, stance.Options{Landmarks: true, DetectorRate: stance.EveryFrame}, loadBenchmarkFrames(b))
	for range 5 { // loads the models and sizes the buffers
		analyzeNext()
	}
	durations := map[string][]time.Duration{}
	for b.Loop() {
		startTime, startCPUTime := time.Now(), readCPUTime()
		sender.Send(analyzeNext())
		durations["wall"], durations["cpu"] = append(durations["wall"], time.Since(startTime)), append(durations["cpu"], readCPUTime()-startCPUTime)
	}
	for clock, values := range durations {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2].Seconds()*1000, clock+"-p50-ms")
		b.ReportMetric(values[len(values)*99/100].Seconds()*1000, clock+"-p99-ms")
	}
}
