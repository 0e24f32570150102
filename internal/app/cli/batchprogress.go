package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/stance/stance/internal/app/batch"
	"github.com/stance/stance/internal/output/timeline"
)

// progressLogInterval is the time between progress lines when stderr is not a terminal.
const progressLogInterval = 10 * time.Second

// batchProgress reports progress and failures. The remaining time is estimated from input bytes.
type batchProgress struct {
	mu                     sync.Mutex
	out                    io.Writer
	bar                    *progressbar.ProgressBar
	startTime, lastLogTime time.Time
	done, videos           int
	doneBytes, bytes       int64
}

func newBatchProgress(out io.Writer, b *batch.Batch) *batchProgress {
	p := &batchProgress{out: out, startTime: time.Now(), lastLogTime: time.Now(), videos: len(b.Pending)}
	for _, v := range b.Pending {
		p.bytes += v.Size + 1 // an empty file counts too
	}
	p.bar = newBar(out, p.formatCount(), p.bytes, progressbar.OptionSetRenderBlankState(true))
	return p
}

func (p *batchProgress) formatCount() string { return fmt.Sprintf("%d of %d videos", p.done, p.videos) }

func (p *batchProgress) reportFinished(v *batch.Video, warnings []string) {
	if v.Err != nil {
		p.logf("%s: %v", v.Path(), v.Err)
	}
	for _, warning := range warnings {
		p.logf("warning: %s: %s", v.Path(), warning)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.doneBytes = p.done+1, p.doneBytes+v.Size+1
	p.bar.Describe(p.formatCount())
	_ = p.bar.Set64(p.doneBytes)
	if !isTerminal(p.out) && time.Since(p.lastLogTime) > progressLogInterval {
		p.lastLogTime = time.Now()
		remainingSeconds := time.Since(p.startTime).Seconds() * float64(p.bytes-p.doneBytes) / float64(p.doneBytes)
		fmt.Fprintf(p.out, "stance: %s, %s left\n", p.formatCount(), timeline.FormatDuration(remainingSeconds))
	}
}

func (p *batchProgress) logf(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.close()
	logLine(p.out, format, args...)
}

func (p *batchProgress) close() {
	if isTerminal(p.out) {
		_ = p.bar.Clear()
	}
}

// logLine writes one line, replacing non-printable characters.
func logLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, "stance:", strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return '?'
	}, fmt.Sprintf(format, args...)))
}
