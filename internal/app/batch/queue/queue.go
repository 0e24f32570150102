// Package queue spreads a batch over machines with NATS JetStream.
//
// Jobs wait in one work-queue stream, and all workers of one build of stance share a consumer of it.
// Each batch has a bucket of the object store for its inputs and results. A worker stores the result
// and then acknowledges, so a job is either still in the stream or has a result.
package queue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamName = "STANCE_JOBS"
	// jobVersion is the format of jobs and results.
	jobVersion = 1

	// A job whose analysis fails is delivered maxAttempts times, in case the error is specific to one worker.
	maxAttempts = 3
	// A job that yields no result, such as one that crashes its worker, is delivered maxDeliveries times
	// for each of maxSubmissions submissions.
	maxDeliveries  = 5
	maxSubmissions = 2

	// DefaultAckTimeout is the time without a heartbeat after which a job is redelivered.
	DefaultAckTimeout = 10 * time.Second
	retryDelay        = 500 * time.Millisecond
)

// JobSpec is the machine-independent description of an analysis. Its JSON is hashed into batch records.
type JobSpec struct {
	// Flags has the value of each flag that is not at its default.
	Flags map[string]string `json:"flags"`
	// Files has the contents of the file that a flag names.
	Files map[string][]byte `json:"files,omitempty"`
	// Suffixes name the results.
	Suffixes []string `json:"suffixes"`
}

// job is a message of the stream. Its spec, input and result are objects of the batch's bucket.
type job struct {
	Version int    `json:"version"`
	Batch   string `json:"batch"`
	Run     string `json:"run"`
	ID      string `json:"id"`
	// Path is the input on shared storage. Without it the input is an object, and Extension ends its name.
	Path      string `json:"path,omitempty"`
	Extension string `json:"extension,omitempty"`
	// MediaPath is batch.Task's. A worker never opens it.
	MediaPath  string        `json:"media_path"`
	AckTimeout time.Duration `json:"ack_timeout"`
}

func (j *job) bucket() string       { return "stance_" + j.Batch }
func (j *job) specObject() string   { return j.Run + "/spec" }
func (j *job) inputObject() string  { return j.ID + "/input" }
func (j *job) resultObject() string { return j.ID + "/result" }

// doneSubject carries a job's ID once it has a result. This only reduces latency: the batch also polls.
func (j *job) doneSubject() string { return "stance.done." + j.Batch }

// hashToken maps text to a valid subject token.
func hashToken(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// jobSubject keeps builds apart, since their results may differ.
func jobSubject(build, batch string) string { return "stance.jobs." + hashToken(build) + "." + batch }

// ensureConsumer creates the stream and the consumer of a build if absent. An ackTimeout of 0 keeps the existing value.
func ensureConsumer(ctx context.Context, js jetstream.JetStream, build string, ackTimeout time.Duration) (jetstream.Stream, jetstream.Consumer, error) {
	stream, err := js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name: streamName, Subjects: []string{"stance.jobs.>"}, Retention: jetstream.WorkQueuePolicy,
		})
	}
	if err != nil {
		return nil, nil, err
	}
	config := jetstream.ConsumerConfig{
		Durable: "workers_" + hashToken(build), Description: "stance " + build, FilterSubject: jobSubject(build, "*"),
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackTimeout, MaxAckPending: -1, MaxWaiting: 1 << 16,
	}
	consumer, err := stream.Consumer(ctx, config.Durable)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || err == nil && ackTimeout != 0 && consumer.CachedInfo().Config.AckWait != ackTimeout {
		consumer, err = stream.CreateOrUpdateConsumer(ctx, config)
	}
	return stream, consumer, err
}

// sleep waits for d, and reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// runPeriodically calls do at each interval, until ctx ends.
func runPeriodically(ctx context.Context, interval time.Duration, do func()) {
	for sleep(ctx, interval) {
		do()
	}
}
