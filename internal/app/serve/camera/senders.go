package camera

import (
	"errors"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/output/osc"
	"github.com/stance/stance/internal/output/tuio"
)

type sender interface {
	Send(*stance.Result)
	Close() error
}

// senders are a camera's TUIO and OSC outputs. They last for one connection, so that an outage clears the scene.
type senders struct {
	config *config.Camera
	all    []sender
}

func (s *senders) open() (failures error) {
	add := func(opened sender, err error) {
		if failures = errors.Join(failures, err); err == nil {
			s.all = append(s.all, opened)
		}
	}
	if s.config.TUIO != "" {
		add(tuio.NewSender(s.config.TUIO, s.config.TUIOCursor))
	}
	if s.config.OSC != "" {
		add(osc.NewSender(s.config.OSC, s.config.OSCOptions))
	}
	return failures
}

func (s *senders) send(r *stance.Result) {
	for _, to := range s.all {
		to.Send(r)
	}
}

func (s *senders) close() {
	for _, to := range s.all {
		_ = to.Close()
	}
	s.all = nil
}
