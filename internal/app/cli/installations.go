package cli

import (
	"context"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/osc"
	"github.com/stance/stance/internal/output/tuio"
	"github.com/stance/stance/video"
)

func init() {
	addOutput(tuioOutput("tuio", "send people as TUIO blobs and cursors to `HOST:PORT`; a file is sent in real time", tuio.Center))
	addOutput(tuioOutput("tuio-hands", "the same with hands as the cursors, to `HOST:PORT`", tuio.Hands))
	addOutput(tuioOutput("tuio-feet", "the same with the point between the feet as the cursor, to `HOST:PORT`", tuio.Feet))
	addOutput(liveOutput("osc", "send people, keypoints, contours and events as OSC to `HOST:PORT`; a file is sent in real time", osc.Port,
		func(address string, env *outputEnv) (sender, error) { return osc.NewSender(address, env.osc) }))
}

// sender is a TUIO or OSC sender.
type sender interface {
	Send(*stance.Result)
	Close() error
}

func tuioOutput(flag, usage string, cursor tuio.Cursor) outputKind {
	return liveOutput(flag, usage, tuio.Port, func(address string, _ *outputEnv) (sender, error) { return tuio.NewSender(address, cursor) })
}

func liveOutput(flag, usage string, port int, dial func(string, *outputEnv) (sender, error)) outputKind {
	return outputKind{
		flag: flag, usage: usage, network: true,
		validate: func(address string) error {
			_, err := osc.Address(address, port)
			return err
		},
		open: func(address string, env *outputEnv) (output.Writer, error) {
			to, err := dial(address, env)
			if err != nil {
				return nil, err
			}
			return &pacedWriter{sender: to, ctx: env.ctx, live: env.info.Live, start: time.Now()}, nil
		},
	}
}

// pacedWriter sends a file's results in real time, since receivers expect a live stream.
type pacedWriter struct {
	sender
	ctx   context.Context
	live  bool
	start time.Time
}

func (p *pacedWriter) Write(_ video.Frame, r *stance.Result) error {
	if !p.live {
		select {
		case <-time.After(time.Until(p.start.Add(time.Duration(r.Time * float64(time.Second))))):
		case <-p.ctx.Done():
		}
	}
	p.Send(r)
	return nil
}
