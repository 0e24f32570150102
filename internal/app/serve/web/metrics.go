package web

import (
	"fmt"
	"net/http"
	"runtime/metrics"
	"strconv"
	"strings"

	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/event"
)

// exposition is Prometheus' text format. Its client library would add 2 ms to the start of every command.
type exposition struct {
	strings.Builder
	name string
}

// startFamily starts a metric. By convention the names of counters, and only those, end in _total.
func (e *exposition) startFamily(name, help string) *exposition {
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	e.name = name
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	return e
}

func (e *exposition) addValue(v float64) { e.addLabeled("", "", v) }

// addLabeled takes a label's value of printable ASCII, for which Go and Prometheus quote alike.
func (e *exposition) addLabeled(label, value string, v float64) {
	if label != "" {
		label = fmt.Sprintf("{%s=%q}", label, value)
	}
	fmt.Fprintf(e, "%s%s %s\n", e.name, label, strconv.FormatFloat(v, 'f', -1, 64))
}

func boolToFloat(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (s *Server) handleMetrics(w http.ResponseWriter, _ *http.Request) error {
	var e exposition
	addCameraMetrics(&e, s.Cameras.Statuses())
	e.startFamily("stance_events_total", "Events since the start.")
	counts := s.Journal.Counts()
	for _, t := range event.Types() {
		e.addLabeled("type", string(t), float64(counts[t]))
	}
	e.startFamily("stance_alerts_open", "Open alerts.").addValue(float64(len(s.Alerts.OpenAlerts())))
	e.startFamily("stance_part_working", "Whether the last attempt of storage, the detector or an output worked.")
	for _, component := range s.listHealth() {
		e.addLabeled("part", component.ID, boolToFloat(component.Problem() == ""))
	}
	e.startFamily("stance_streams_open", "Clients of the event stream.").addValue(float64(s.streams.Load()))

	samples := []metrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}}
	metrics.Read(samples)
	e.startFamily("go_goroutines", "Goroutines that exist.").addValue(float64(samples[0].Value.Uint64()))
	e.startFamily("go_gc_heap_live_bytes", "Heap in use after the last collection.").addValue(float64(samples[1].Value.Uint64()))
	e.startFamily("go_memstats_sys_bytes", "Memory obtained from the system.").addValue(float64(samples[2].Value.Uint64()))
	return writeBody(w, "text/plain; version=0.0.4; charset=utf-8", []byte(e.String()))
}

func addCameraMetrics(e *exposition, cameras []camera.Status) {
	each := func(name, help string, value func(*camera.Status) float64) {
		e.startFamily("stance_camera_"+name, help)
		for i := range cameras {
			e.addLabeled("camera", cameras[i].ID, value(&cameras[i]))
		}
	}
	each("online", "Whether the camera gives a live picture.", func(c *camera.Status) float64 { return boolToFloat(c.Online) })
	each("frames_total", "Frames analyzed.", func(c *camera.Status) float64 { return float64(c.Frames) })
	each("dropped_frames_total", "Frames skipped because they came late.", func(c *camera.Status) float64 { return float64(c.Dropped) })
	each("connects_total", "Connections that gave a picture.", func(c *camera.Status) float64 { return float64(c.Connects) })
	each("analysis_seconds_total", "Time spent on analysis.", func(c *camera.Status) float64 { return c.Busy.Seconds() })
	e.startFamily("stance_camera_people", "People in view; absent while the camera is offline.")
	for _, c := range cameras {
		if c.Online {
			e.addLabeled("camera", c.ID, float64(len(c.People)))
		}
	}
}
