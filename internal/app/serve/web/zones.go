package web

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/serve/camera"
)

func (s *Server) handlePutZones(w http.ResponseWriter, r *http.Request, c *camera.Camera) error {
	var sent []camera.Zone
	if err := readJSON(w, r, &sent, "a JSON list of zones, each with name, kind and points"); err != nil {
		return err
	}
	var drawn []stance.Zone
	for _, zone := range sent {
		if !zone.Fixed { // so that the camera's own list can be sent back
			drawn = append(drawn, zone.Zone)
		}
	}
	if err := c.CheckZones(drawn); err != nil {
		return httpError{http.StatusBadRequest, err.Error()}
	}
	for _, zone := range drawn {
		// A crossed polygon from an earlier release must not block changes to the other zones.
		isStored := slices.ContainsFunc(c.Status().Zones, func(stored camera.Zone) bool { return slices.Equal(stored.Points, zone.Points) })
		if !isStored && isSelfIntersecting(zone.Points) {
			return httpError{http.StatusBadRequest, fmt.Sprintf("the sides of %s cross each other: its corners must go round it in order", zone.Name)}
		}
	}
	s.zonesMutex.Lock()
	defer s.zonesMutex.Unlock()
	if err := s.Store.PutZones(r.Context(), c.Status().ID, drawn); err != nil {
		return err
	}
	c.SetZones(drawn)
	return writeJSON(w, c.Status().Zones)
}

// isSelfIntersecting reports whether two edges of a polygon cross. Edges that only touch do not.
func isSelfIntersecting(points [][2]float64) bool {
	// separates reports whether p and q lie on opposite sides of the line through a and b.
	separates := func(a, b, p, q [2]float64) bool {
		const tolerance = 1e-12 // for collinear points
		cross := func(v [2]float64) float64 { return (b[0]-a[0])*(v[1]-a[1]) - (b[1]-a[1])*(v[0]-a[0]) }
		return min(cross(p), cross(q)) < -tolerance && max(cross(p), cross(q)) > tolerance
	}
	for i, a := range points {
		b := points[(i+1)%len(points)]
		for j, p := range points[:i] {
			if q := points[j+1]; separates(a, b, p, q) && separates(p, q, a, b) {
				return true
			}
		}
	}
	return false
}
