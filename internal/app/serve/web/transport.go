package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
)

// transport carries the messages of one stream.
type transport interface {
	// writeMessage leaves a failure for flush to report. id is 0 for a message without one.
	writeMessage(name string, id int64, value any)
	flush() error
}

// eventSourceTransport writes server-sent events.
type eventSourceTransport struct{ w http.ResponseWriter }

func newEventSourceTransport(w http.ResponseWriter) eventSourceTransport {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx in front
	return eventSourceTransport{w}
}

func (t eventSourceTransport) writeMessage(name string, id int64, value any) {
	extendWriteDeadline(t.w)
	data, _ := json.Marshal(value) // all three kinds always encode, and on one line
	if id != 0 {
		fmt.Fprintf(t.w, "id: %d\n", id)
	}
	fmt.Fprintf(t.w, "event: %s\ndata: %s\n\n", name, data)
}

func (t eventSourceTransport) flush() error { return http.NewResponseController(t.w).Flush() }

// webSocketTransport is what the page uses: a browser allows only six HTTP connections to a host, for all its tabs,
// and does not count WebSockets among them.
type webSocketTransport struct {
	conn *websocket.Conn
	err  error
}

// newWebSocketTransport rejects another origin, and has then replied. It calls cancel when the client disconnects.
func newWebSocketTransport(w http.ResponseWriter, r *http.Request, cancel context.CancelFunc) (*webSocketTransport, error) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return nil, err
	}
	go func() {
		defer cancel()
		_, _, _ = conn.NextReader() // the client sends only control frames, which this handles
	}()
	return &webSocketTransport{conn: conn}, nil
}

func (t *webSocketTransport) writeMessage(name string, _ int64, value any) {
	if t.err == nil {
		_ = t.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // it only stores the time
		t.err = t.conn.WriteJSON(map[string]any{"name": name, "data": value})
	}
}

func (t *webSocketTransport) flush() error { return t.err }
