package queue

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/stance/stance/internal/app/batch"
)

// BatchRequest describes a batch to the workers.
type BatchRequest struct {
	// Build is the version of stance that they must run.
	Build string
	// OutputDirectory identifies the batch. A new batch purges what a killed one with the same directory left on the server.
	OutputDirectory string
	Spec            JobSpec
	// Shared says that workers see the inputs at the same paths, so that none is uploaded.
	Shared     bool
	AckTimeout time.Duration
}

// Client is a batch.Runner that has workers do the analysis.
type Client struct {
	request  BatchRequest
	server   Server
	js       *connection
	stream   jetstream.Stream
	consumer jetstream.Consumer
	bucket   jetstream.ObjectStore
	template job

	slots   atomic.Int64  // jobs that the workers can run at once
	uploads chan struct{} // limits concurrent uploads, leaving chunk slots for downloads
	waiting sync.Map      // job ID to a channel that is signaled on completion
	stop    context.CancelFunc
}

// Dial connects, and prepares the server for a batch.
func Dial(ctx context.Context, server Server, request BatchRequest) (*Client, error) {
	js, err := server.connect(ctx)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	directory, _ := filepath.Abs(request.OutputDirectory)
	c := &Client{
		request: request, server: server, js: js, uploads: make(chan struct{}, 2),
		template: job{Version: jobVersion, Batch: hashToken(host + ":" + directory), Run: rand.Text(), AckTimeout: request.AckTimeout},
	}
	_, err = js.Conn().Subscribe(c.template.doneSubject(), c.handleDone)
	if err == nil {
		err = retry(ctx, js.Conn(), func() error { return c.prepare(ctx) })
	}
	if err != nil {
		js.Conn().Close()
		return nil, fmt.Errorf("%s: %w", server.address(), err)
	}
	ctx, c.stop = context.WithCancel(ctx)
	go c.monitorWorkers(ctx)
	return c, nil
}

func (c *Client) prepare(ctx context.Context) (err error) {
	if c.stream, c.consumer, err = ensureConsumer(ctx, c.js, c.request.Build, c.request.AckTimeout); err != nil {
		return err
	}
	if err := c.purge(ctx); err != nil {
		return err
	}
	if c.bucket, err = c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: c.template.bucket()}); err != nil {
		return err
	}
	return c.js.upload(ctx, c.bucket, c.template.specObject(), func(w io.Writer) error { return json.NewEncoder(w).Encode(c.request.Spec) })
}

// purge removes the batch's jobs and objects from the server.
func (c *Client) purge(ctx context.Context) error {
	if err := c.stream.Purge(ctx, jetstream.WithPurgeSubject("stance.jobs.*."+c.template.Batch)); err != nil {
		return err
	}
	if err := c.js.DeleteObjectStore(ctx, c.template.bucket()); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}

// Close removes the remaining jobs, inputs and results from the server.
func (c *Client) Close() {
	c.stop()
	defer c.js.Conn().Close()
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	if err := retry(ctx, c.js.Conn(), func() error { return c.purge(ctx) }); err != nil {
		c.server.Logf("the bucket %s is left on %s until the next run: %v", c.template.bucket(), c.server.address(), err)
	}
}

// Capacity keeps the workers busy, without putting the whole archive on the server's disk.
func (c *Client) Capacity() int {
	const spare = 8
	return spare + 2*int(c.slots.Load())
}

func (c *Client) monitorWorkers(ctx context.Context) {
	const warnAfterSeconds = 5
	idleSeconds := 0
	runPeriodically(ctx, time.Second, func() {
		info, err := c.consumer.Info(ctx)
		if err != nil {
			return
		}
		slots := info.NumAckPending + info.NumWaiting
		c.slots.Store(int64(slots))
		if idleSeconds++; slots > 0 {
			idleSeconds = 0
		} else if idleSeconds == warnAfterSeconds {
			c.server.Logf("waiting for workers: run `stance worker --nats URL` with stance %s", c.request.Build)
		}
	})
}

func (c *Client) handleDone(m *nats.Msg) {
	if done, ok := c.waiting.Load(string(m.Data)); ok {
		select {
		case done.(chan struct{}) <- struct{}{}:
		default:
		}
	}
}

var errNoResult = fmt.Errorf("abandoned after %d deliveries: each worker exited or timed out", maxSubmissions*maxDeliveries)

// Analyze queues a video and waits for its result.
func (c *Client) Analyze(ctx context.Context, task batch.Task) (batch.Summary, error) {
	for range maxSubmissions {
		a, err := c.submitJob(ctx, task)
		switch {
		case errors.Is(err, errNoResult):
		case err == nil && a.Error != "":
			return a.Summary, errors.New(a.Error)
		default:
			return a.Summary, err
		}
	}
	return batch.Summary{}, errNoResult
}

func (c *Client) submitJob(ctx context.Context, task batch.Task) (resultHeader, error) {
	j, done := c.template, make(chan struct{}, 1)
	j.ID, j.MediaPath = rand.Text(), task.MediaPath
	c.waiting.Store(j.ID, done)
	defer c.waiting.Delete(j.ID)
	defer func() { // Close removes whatever this cannot
		_ = c.bucket.Delete(ctx, j.inputObject())
		_ = c.bucket.Delete(ctx, j.resultObject())
	}()
	if err := c.provideInput(ctx, &j, task.Input); err != nil {
		return resultHeader{}, err
	}
	message, _ := json.Marshal(j) // text and numbers cannot fail
	var stored *jetstream.PubAck
	err := retry(ctx, c.js.Conn(), func() (err error) {
		stored, err = c.js.Publish(ctx, jobSubject(c.request.Build, j.Batch), message, jetstream.WithMsgID(j.ID))
		return err
	})
	if err != nil {
		return resultHeader{}, fmt.Errorf("publish job: %w", err)
	}
	return c.awaitResult(ctx, &j, stored.Sequence, done, task.Dir)
}

// provideInput uploads input, or records its path if storage is shared.
func (c *Client) provideInput(ctx context.Context, j *job, input string) (err error) {
	if c.request.Shared {
		j.Path = input
		return nil
	}
	c.uploads <- struct{}{}
	defer func() { <-c.uploads }()
	j.Extension = filepath.Ext(input)
	err = retry(ctx, c.js.Conn(), func() error {
		return c.js.upload(ctx, c.bucket, j.inputObject(), func(w io.Writer) error { return sendFile(w, input) })
	})
	if err != nil {
		return fmt.Errorf("upload input: %w", err)
	}
	return nil
}

// awaitResult downloads the job's result, or returns errNoResult if the job left the stream without one.
func (c *Client) awaitResult(ctx context.Context, j *job, sequence uint64, done <-chan struct{}, dir string) (a resultHeader, err error) {
	for removed := false; ; {
		select {
		case <-ctx.Done():
			return a, context.Cause(ctx)
		case <-done:
		case <-time.After(j.AckTimeout / 2):
			_, err := c.stream.GetMsg(ctx, sequence)
			removed = errors.Is(err, jetstream.ErrMsgNotFound) || errors.Is(err, jetstream.ErrStreamNotFound)
		}
		collect := func() error {
			return c.js.download(ctx, c.bucket, j.resultObject(), func(r io.Reader) (err error) {
				a, err = readResult(r, dir, c.request.Spec.Suffixes)
				return err
			})
		}
		if err = collect(); err != nil && removed && !errors.Is(err, jetstream.ErrObjectNotFound) {
			err = retry(ctx, c.js.Conn(), collect)
		}
		if _, local := errors.AsType[*os.PathError](err); err == nil || local {
			return a, err
		}
		if removed {
			return a, errNoResult
		}
	}
}
