//go:build linux

package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// newCommand splits line at spaces, and adds the other arguments as they are.
func newCommand(dir, line string, args ...string) *exec.Cmd {
	words := append(strings.Fields(line), args...)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	return cmd
}

func (b *bench) newStanceCommand(line string) *exec.Cmd { return newCommand(b.dir, "./stance "+line) }

func (b *bench) runFFmpeg(line string) { run(newCommand(b.dir, "ffmpeg -v error -y "+line)) }

// cost is in seconds.
type cost struct{ cpuSeconds, wallSeconds float64 }

func run(cmd *exec.Cmd) cost {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	startTime := time.Now()
	if err := cmd.Run(); err != nil {
		must(fmt.Errorf("%v: %w: %s", cmd.Args, err, &stderr))
	}
	return cost{cpuTime(cmd), time.Since(startTime).Seconds()}
}

func cpuTime(exited *exec.Cmd) float64 {
	return (exited.ProcessState.UserTime() + exited.ProcessState.SystemTime()).Seconds()
}

func threadSeconds() float64 {
	var t unix.Timespec
	must(unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t))
	return float64(t.Nano()) / 1e9
}

// measureMinimum interleaves the measurements, so that background load affects them equally.
func (b *bench) measureMinimum(measurements ...func() float64) []float64 {
	minimums := make([]float64, len(measurements))
	for round := range b.rounds {
		for i, measurement := range measurements {
			if v := measurement(); round == 0 || v < minimums[i] {
				minimums[i] = v
			}
		}
	}
	return minimums
}

func (b *bench) measureCPU(line string) func() float64 {
	return func() float64 { return run(b.newStanceCommand(line)).cpuSeconds }
}

// start returns the function that ends the process and gives its CPU time.
func start(cmd *exec.Cmd) (stop func() float64) {
	must(cmd.Start())
	return func() float64 {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		return cpuTime(cmd)
	}
}

// measurePeakMegabytes runs cmd, and returns its peak resident memory and that of its largest child.
// The kernel's value at exit would combine the two, and this program's too.
func measurePeakMegabytes(cmd *exec.Cmd) (parent, child float64) {
	peak := func(pid string) (kilobytes float64) {
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(rest, &kilobytes)
		return kilobytes * 1024 / 1e6
	}
	must(cmd.Start())
	exited, pid := make(chan error), fmt.Sprint(cmd.Process.Pid)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case err := <-exited:
			must(err)
			return parent, child
		case <-time.After(50 * time.Millisecond):
		}
		parent = math.Max(parent, peak(pid))
		for _, list := range mustGet(filepath.Glob("/proc/" + pid + "/task/*/children")) {
			children, _ := os.ReadFile(list)
			for id := range strings.FieldsSeq(string(children)) {
				child = max(child, peak(id))
			}
		}
	}
}
