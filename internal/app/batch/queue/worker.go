package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/stance/stance/internal/app/batch"
	"github.com/stance/stance/internal/fileio/tempfile"
)

// Worker takes jobs until it is stopped.
type Worker struct {
	Server Server
	// Build is its version of stance, and Jobs how many it runs at once.
	Build string
	Jobs  int
	// Allow are the directories whose videos a job may name by path.
	Allow []string
	// Prepare builds the analysis that spec describes. It may store files in dir.
	Prepare func(spec JobSpec, dir string) (batch.Analysis, error)

	js      *connection
	scratch *scratch
}

// Run processes jobs until ctx ends, and then returns unfinished ones to the queue.
func (w *Worker) Run(ctx context.Context) (err error) {
	if w.Allow, err = resolveDirectories(w.Allow); err != nil {
		return err
	}
	if err := w.connect(ctx); err != nil {
		return err
	}
	defer w.js.Conn().Close()
	if w.scratch, err = createScratch(); err != nil {
		return err
	}
	defer w.scratch.close()
	var consumer jetstream.Consumer
	err = retry(ctx, w.js.Conn(), func() (err error) {
		_, consumer, err = ensureConsumer(ctx, w.js, w.Build, 0)
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", w.Server.address(), err)
	}
	w.Server.Logf("stance %s takes jobs from %s, %d at a time", w.Build, w.Server.address(), w.Jobs)
	var slots sync.WaitGroup
	for range w.Jobs {
		slots.Go(func() { w.pullJobs(ctx, consumer) })
	}
	slots.Wait()
	_ = w.js.Conn().FlushTimeout(time.Second) // otherwise the jobs are redelivered after the ack timeout
	return nil
}

// connect gives a server that is starting or restarting time to come up.
func (w *Worker) connect(ctx context.Context) (err error) {
	for start := time.Now(); ; {
		w.js, err = w.Server.connect(ctx)
		if !errors.Is(err, nats.ErrNoServers) || time.Since(start) > requestTimeout || !sleep(ctx, retryDelay) {
			return err
		}
	}
}

// pullJobs requests a job only when it can start it, so that none is queued behind a long one.
func (w *Worker) pullJobs(ctx context.Context, consumer jetstream.Consumer) {
	const pullTimeout = 5 * time.Second // a server restart drops pending pull requests
	for ctx.Err() == nil {
		pullCtx, cancel := context.WithTimeout(ctx, pullTimeout)
		message, err := consumer.Next(jetstream.FetchContext(pullCtx))
		cancel()
		if err == nil {
			w.handleMessage(ctx, message)
		} else if !errors.Is(err, nats.ErrTimeout) && !errors.Is(err, context.DeadlineExceeded) && sleep(ctx, retryDelay) {
			_, _, _ = ensureConsumer(ctx, w.js, w.Build, 0) // the server may have lost its store
		}
	}
}

func (w *Worker) handleMessage(ctx context.Context, message jetstream.Msg) {
	var j job
	meta, err := message.Metadata()
	if err != nil || json.Unmarshal(message.Data(), &j) != nil || j.Version != jobVersion || meta.NumDelivered > maxDeliveries {
		_ = message.Term()
		w.Server.Logf("job %.8q dropped: it is malformed or exceeded the delivery limit", j.ID)
		return
	}
	jobCtx, stop := context.WithCancel(ctx)
	go runPeriodically(jobCtx, max(j.AckTimeout/4, 50*time.Millisecond), func() { _ = message.InProgress() })
	err = w.runJob(jobCtx, &j, meta.NumDelivered >= maxAttempts)
	stop()
	// A lost acknowledgment only causes a redelivery.
	switch {
	case err == nil:
		_ = message.Ack()
		_ = w.js.Conn().Publish(j.doneSubject(), []byte(j.ID))
	case ctx.Err() != nil:
		_ = message.Nak()
	default:
		w.Server.Logf("job %.8q, delivery %d: %v", j.ID, meta.NumDelivered, err)
		_ = message.NakWithDelay(retryDelay)
	}
}

// runJob stores the job's result. A failure of the analysis is a result only on the last attempt.
func (w *Worker) runJob(ctx context.Context, j *job, lastAttempt bool) error {
	bucket, err := w.js.ObjectStore(ctx, j.bucket())
	if err != nil {
		return err
	}
	dir, err := tempfile.Mkdir(w.scratch.dir)
	if err != nil {
		return err
	}
	defer tempfile.Remove(dir)
	var spec JobSpec
	if err := w.js.download(ctx, bucket, j.specObject(), func(r io.Reader) error { return json.NewDecoder(r).Decode(&spec) }); err != nil {
		return err
	}
	input := filepath.Join(dir, "input"+filepath.Ext(j.Extension))
	if j.Path == "" {
		if err := w.js.download(ctx, bucket, j.inputObject(), func(r io.Reader) error { return saveFile(input, r) }); err != nil {
			return err
		}
	}
	var a resultHeader
	if a.Summary, err = w.analyze(ctx, j, spec, input, dir); err != nil {
		if !lastAttempt || ctx.Err() != nil {
			return err
		}
		a.Error = err.Error()
	}
	return retry(ctx, w.js.Conn(), func() error {
		return w.js.upload(ctx, bucket, j.resultObject(), func(to io.Writer) error { return writeResult(to, a, dir, spec.Suffixes) })
	})
}

func (w *Worker) analyze(ctx context.Context, j *job, spec JobSpec, input, dir string) (batch.Summary, error) {
	analysis, err := w.Prepare(spec, dir)
	if err == nil && j.Path != "" {
		input, err = resolveAllowedPath(j.Path, w.Allow)
	}
	if err != nil {
		return batch.Summary{}, err
	}
	return batch.Local{Analysis: analysis}.Analyze(ctx, batch.Task{Input: input, MediaPath: j.MediaPath, Dir: dir})
}
