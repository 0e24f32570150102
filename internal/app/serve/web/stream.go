package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/stance/stance/internal/app/serve/camera"
)

const (
	maxStreams = 64
	// heartbeatInterval is the longest time between two status messages, by which a page knows that it is still connected.
	heartbeatInterval = 2 * time.Second
	// pollInterval is the shortest, and the interval at which views are polled.
	pollInterval = 50 * time.Millisecond
)

// handleStream sends server-sent events, or the same messages over a WebSocket.
// Each client reads the shared state at its own rate, so a stalled client blocks no other.
func (s *Server) handleStream(w http.ResponseWriter, r *http.Request) error {
	defer s.streams.Add(-1)
	if s.streams.Add(1) > maxStreams {
		return httpError{http.StatusTooManyRequests, fmt.Sprintf("%d streams are open already", maxStreams)}
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	c := client{server: s, last: s.Journal.Latest(), requested: strings.Split(r.URL.Query().Get("views"), ","), views: map[string]*camera.View{}}
	if id, err := strconv.ParseInt(r.Header.Get("Last-Event-ID"), 10, 64); err == nil {
		c.last = min(id, c.last)
	}
	if !websocket.IsWebSocketUpgrade(r) {
		c.transport = newEventSourceTransport(w)
		c.run(ctx)
	} else if socket, err := newWebSocketTransport(w, r, cancel); err == nil {
		defer socket.conn.Close()
		c.transport = socket
		c.run(ctx)
	}
	return nil
}

// client is one open stream.
type client struct {
	transport
	server    *Server
	last      int64                   // the ID of the last event sent
	requested []string                // the IDs of the cameras whose views are sent, or *
	views     map[string]*camera.View // the last sent, by camera ID
}

func (c *client) run(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	var changed <-chan struct{}
	var lastStatusTime time.Time
	for ctx.Err() == nil {
		if isClosed(changed) || time.Since(lastStatusTime) >= heartbeatInterval {
			changed, lastStatusTime = c.server.Changed.Next(), time.Now()
			c.writeMessage("status", 0, c.server.buildStatus())
		}
		for _, e := range c.server.Journal.After(ctx, c.last) {
			c.last = e.ID
			c.writeMessage("event", e.ID, e)
		}
		c.sendViews()
		if c.flush() != nil {
			return
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (c *client) sendViews() {
	for _, cam := range c.server.Cameras.All() {
		view := cam.View()
		if view == nil {
			delete(c.views, cam.Status().ID)
			continue
		}
		sent := c.views[view.Camera]
		isRedundant := view == sent || sent != nil && sent.Grid == view.Grid && len(sent.Silhouettes)+len(view.Silhouettes) == 0 // an empty room is sent once
		if !isRedundant && (slices.Contains(c.requested, "*") || slices.Contains(c.requested, view.Camera)) {
			c.views[view.Camera] = view
			c.writeMessage("view", 0, view)
		}
	}
}
