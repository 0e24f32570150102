// Package batch incrementally analyzes the videos of an archive into a directory of results.
// A [Runner] executes the analyses, locally or on the workers of package queue.
package batch

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/stance/stance/internal/fileio/tempfile"
)

// Task is the analysis of one video.
type Task struct {
	// Input is the file to read. MediaPath is its absolute path on the machine that started the batch.
	Input, MediaPath string
	// Dir receives each output at its ResultPath.
	Dir string
}

// Analysis runs a Task. Its errors do not name the video.
type Analysis func(context.Context, Task) (Summary, error)

// ResultPath is where an Analysis writes the output with the given suffix.
func ResultPath(dir, suffix string) string { return filepath.Join(dir, "result"+suffix) }

// Runner runs analyses, from many goroutines.
type Runner interface {
	Analyze(context.Context, Task) (Summary, error)
	// Capacity is the current maximum number of concurrent analyses.
	Capacity() int
}

// Local is a Runner on this machine.
type Local struct {
	Analysis Analysis
	Jobs     int
}

// Analyze converts a panic to an error, so that it fails only one video.
func (l Local) Analyze(ctx context.Context, task Task) (summary Summary, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("the analysis crashed: %v", recovered)
		}
	}()
	return l.Analysis(ctx, task)
}

// Capacity is Jobs.
func (l Local) Capacity() int { return l.Jobs }

// Batch is the videos of an archive, and the subset that needs analysis.
type Batch struct {
	// Videos are all that were found, in the order of their names.
	Videos []Video
	// Pending are the videos without current results, largest first to balance the load.
	Pending []*Video

	output *OutputDirectory
}

// NewBatch compares videos with the results in directory. If hasDetector is set, the batch runs the pose network,
// so results that were made while its model was unavailable are pending too.
func NewBatch(videos []Video, directory *OutputDirectory, hasDetector bool) *Batch {
	b := &Batch{Videos: videos, output: directory}
	for i := range videos {
		if v := &videos[i]; v.Err != nil || !directory.hasCurrentResults(v, hasDetector) {
			b.Pending = append(b.Pending, v)
		}
	}
	slices.SortStableFunc(b.Pending, func(a, b *Video) int { return cmp.Compare(b.Size, a.Size) })
	return b
}

// Run analyzes the pending videos, and calls finished for each, from one goroutine.
// A video's error is stored in its Err, and does not stop the others.
func (b *Batch) Run(ctx context.Context, runner Runner, finished func(v *Video, warnings []string)) error {
	type outcome struct {
		video    *Video
		warnings []string
	}
	done, capacityTicker := make(chan outcome), time.NewTicker(time.Second) // the capacity may grow
	defer capacityTicker.Stop()
	for queued, active := b.Pending, 0; active > 0 || len(queued) > 0 && ctx.Err() == nil; {
		if len(queued) > 0 && ctx.Err() == nil && active < runner.Capacity() {
			go func(v *Video) {
				o := outcome{video: v}
				o.warnings, v.Err = b.analyze(ctx, runner, v)
				done <- o
			}(queued[0])
			queued, active = queued[1:], active+1
			continue
		}
		select {
		case o := <-done:
			if active--; ctx.Err() == nil {
				finished(o.video, o.warnings)
			}
		case <-capacityTicker.C:
		}
	}
	return context.Cause(ctx)
}

// analyze leaves the video's previous results in place if it fails.
func (b *Batch) analyze(ctx context.Context, runner Runner, v *Video) (warnings []string, err error) {
	path, err := filepath.Abs(v.Path()) // so that a name such as "camera:1.mp4" is not taken for a device
	if err = cmp.Or(v.Err, err); err != nil {
		return nil, err
	}
	dir, err := tempfile.Mkdir(b.output.scratchPath())
	if err != nil {
		return nil, err
	}
	defer tempfile.Remove(dir)
	summary, err := runner.Analyze(ctx, Task{Input: path, MediaPath: path, Dir: dir})
	if err != nil {
		return nil, err
	}
	warnings, err = b.output.commit(v, dir, summary)
	if summary.Warning != "" {
		warnings = append(warnings, summary.Warning)
	}
	return warnings, err
}

// FailedCount counts the videos whose Err is set.
func (b *Batch) FailedCount() (n int) {
	for _, v := range b.Pending {
		if v.Err != nil {
			n++
		}
	}
	return n
}
