package queue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/nats-io/nats.go/jetstream"
)

// maxChunksInFlight limits the 128 KiB chunks that one connection has in transit. Unlimited, a transfer on a slow link
// queues megabytes ahead of heartbeats and replies, and the server disconnects the client as a slow consumer.
// At 10 Mbit/s, this many delay other traffic by 0.4 s.
const maxChunksInFlight = 4

// connection is a JetStream connection with flow control for object transfers.
type connection struct {
	jetstream.JetStream
	chunkSlots chan struct{}
}

// withChunkSlot calls transfer once fewer than maxChunksInFlight chunks are in transit.
func (c *connection) withChunkSlot(ctx context.Context, transfer func() error) error {
	select {
	case c.chunkSlots <- struct{}{}:
		defer func() { <-c.chunkSlots }()
		return transfer()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// download passes an object to consume, and then verifies its digest.
func (c *connection) download(ctx context.Context, bucket jetstream.ObjectStore, name string, consume func(io.Reader) error) error {
	info, err := bucket.GetInfo(ctx, name)
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(c.fetchChunks(ctx, info, writer)) }()
	if err := consume(reader); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, reader)
	return err
}

// fetchChunks requests an object's chunks one at a time from the bucket's stream, whose layout is
// specified in NATS ADR-20. ObjectStore.Get cannot be used, because its consumer pushes them all at once.
func (c *connection) fetchChunks(ctx context.Context, info *jetstream.ObjectInfo, to io.Writer) error {
	stream, err := c.Stream(ctx, "OBJ_"+info.Bucket)
	if err != nil {
		return err
	}
	nextOnSubject := jetstream.WithGetMsgSubject(fmt.Sprintf("$O.%s.C.%s", info.Bucket, info.NUID))
	hash, chunk := sha256.New(), new(jetstream.RawStreamMsg)
	for range info.Chunks {
		sequence := chunk.Sequence + 1
		fetch := func() (err error) {
			chunk, err = stream.GetMsg(ctx, sequence, nextOnSubject)
			return err
		}
		if err := c.withChunkSlot(ctx, func() error { return retry(ctx, c.Conn(), fetch) }); err != nil {
			return err
		}
		if _, err := io.MultiWriter(hash, to).Write(chunk.Data); err != nil {
			return err
		}
	}
	if jetstream.GetObjectDigestValue(hash) != info.Digest {
		return jetstream.ErrDigestMismatch
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// upload stores the output of produce as an object.
func (c *connection) upload(ctx context.Context, bucket jetstream.ObjectStore, name string, produce func(io.Writer) error) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(produce(writer)) }()
	return c.withChunkSlot(ctx, func() error {
		// Put publishes each read as one chunk, asynchronously. A flush waits until the server has received the previous one.
		_, err := bucket.Put(ctx, jetstream.ObjectMeta{Name: name}, readerFunc(func(p []byte) (int, error) {
			if err := c.Conn().FlushTimeout(requestTimeout); err != nil {
				return 0, err
			}
			n, err := io.ReadFull(reader, p)
			if errors.Is(err, io.ErrUnexpectedEOF) {
				err = io.EOF
			}
			return n, err
		}))
		return err
	})
}
