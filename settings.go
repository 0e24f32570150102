package stance

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stance/stance/internal/pipeline"
	"github.com/stance/stance/internal/pipeline/classify/zone"
)

// Settings is the user's configuration of one camera. The zero value works.
type Settings struct {
	Zones []Zone `json:"zones,omitempty" yaml:"zones,omitempty"`
	// DownAfter is how many seconds on the floor raise a down event; 0 means 60.
	DownAfter float64 `json:"down_after,omitempty" yaml:"down_after,omitempty"`
	// FallThreshold is how likely a fall must be to be reported, below 1; 0 means 0.2.
	// A lower one misses fewer falls, and raises more false alarms. With depth it has no effect.
	FallThreshold float64 `json:"fall_threshold,omitempty" yaml:"fall_threshold,omitempty"`
}

// ZoneKind says what a zone is for.
type ZoneKind string

// The kinds of zone.
const (
	// Area has its own presence. It is the default.
	Area ZoneKind = "area"
	// Rest is a bed or sofa, where lying is normal.
	Rest ZoneKind = "rest"
	// Ignore is never analyzed.
	Ignore ZoneKind = "ignore"
)

// Zone is a named polygon.
type Zone struct {
	Name string   `json:"name" yaml:"name"`
	Kind ZoneKind `json:"kind,omitempty" yaml:"kind,omitempty"`
	// Points are x, y as fractions of the image's width and height, 0..1.
	Points [][2]float64 `json:"points" yaml:"points,flow"`
}

const (
	defaultDownAfter     = 60 // seconds
	defaultFallThreshold = 0.2
	maxZones             = 64
	maxZonePoints        = 256
)

// Check returns an error that names the first invalid setting. New calls it too.
func (s Settings) Check() error {
	if !(s.DownAfter >= 0) || math.IsInf(s.DownAfter, 0) {
		return fmt.Errorf("down_after is %v: give a positive number of seconds", s.DownAfter)
	}
	if err := checkFallThreshold(s.FallThreshold); err != nil {
		return fmt.Errorf("fall_threshold: %w", err)
	}
	for i := range s.Zones {
		if err := checkZone(s.Zones, i); err != nil {
			return err
		}
	}
	return nil
}

func checkFallThreshold(threshold float64) error {
	if !(threshold >= 0 && threshold < 1) {
		return fmt.Errorf("%v is no probability: give a number between 0 and 1, such as %v", threshold, defaultFallThreshold)
	}
	return nil
}

// checkZone checks one zone, by itself and against those before it.
func checkZone(zones []Zone, i int) error {
	z := zones[i]
	switch {
	case i >= maxZones:
		return fmt.Errorf("there are more than %d zones", maxZones)
	case strings.TrimSpace(z.Name) == "":
		return fmt.Errorf("zone %d has no name", i+1)
	case slices.ContainsFunc(zones[:i], func(other Zone) bool { return other.Name == z.Name }):
		return fmt.Errorf("two zones are named %q", z.Name)
	case !slices.Contains([]ZoneKind{"", Area, Rest, Ignore}, z.Kind):
		return fmt.Errorf("zone %q: kind %q: use %s, %s or %s", z.Name, z.Kind, Area, Rest, Ignore)
	}
	if err := checkPolygon(z.Points); err != nil {
		return fmt.Errorf("zone %q: %w", z.Name, err)
	}
	return nil
}

func checkPolygon(points [][2]float64) error {
	if len(points) < 3 || len(points) > maxZonePoints {
		return fmt.Errorf("it has %d points: give 3 to %d", len(points), maxZonePoints)
	}
	area, first := 0.0, points[0]
	for i, p := range points {
		if !(min(p[0], p[1]) >= 0 && max(p[0], p[1]) <= 1) {
			return fmt.Errorf("point [%v, %v]: give fractions of the image's width and height, 0 to 1, not pixels", p[0], p[1])
		}
		q := points[(i+1)%len(points)]
		area += math.Abs((p[0]-first[0])*(q[1]-first[1]) - (p[1]-first[1])*(q[0]-first[0]))
	}
	if area < 1e-9 {
		return errors.New("its points lie on one line")
	}
	return nil
}

func (s Settings) polygons(kind ZoneKind) (polygons []zone.Polygon) {
	for _, z := range s.Zones {
		if z.Kind == kind {
			polygons = append(polygons, slices.Clone(z.Points))
		}
	}
	return polygons
}

// SetSettings replaces the settings from the next frame on. The background model, the tracks and open alerts are kept.
// Invalid settings change nothing.
func (a *Analyzer) SetSettings(s Settings) error {
	settings, err := s.toPipeline()
	if err == nil {
		a.pipeline.SetSettings(settings)
	}
	return err
}

func (s Settings) toPipeline() (pipeline.Settings, error) {
	if err := s.Check(); err != nil {
		return pipeline.Settings{}, fmt.Errorf("settings: %w", err)
	}
	settings := pipeline.Settings{
		IgnoreZones: s.polygons(Ignore), RestZones: s.polygons(Rest),
		DownAfter: cmp.Or(s.DownAfter, defaultDownAfter), FallThreshold: cmp.Or(s.FallThreshold, defaultFallThreshold),
	}
	for _, z := range s.Zones {
		if z.Kind != Ignore {
			settings.PresenceZones = append(settings.PresenceZones, zone.Named{Name: z.Name, Polygon: slices.Clone(z.Points)})
		}
	}
	return settings, nil
}
