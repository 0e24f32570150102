package eval

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/csvfile"
	"github.com/stance/stance/internal/output"
)

func scoreParts(ctx context.Context, c *Clip, m metrics) error {
	const warmupFrames, radii = 5, 1.5
	observed, err := c.observe(ctx)
	if err != nil {
		return err
	}
	return c.readRows(partsFile, "frame,part,x,y,radius", func(row *csvfile.Row) error {
		if row.Number("frame") <= warmupFrames {
			return nil
		}
		return scorePart(m, observed, row, radii*row.Number("radius"))
	})
}

func scoreJoints(ctx context.Context, c *Clip, m metrics) error {
	const toleranceMillimeters = 150
	if c.metadata.Intrinsics.FX <= 0 {
		return fmt.Errorf(`%s: the suite joints requires a positive "intrinsics": {"fx": ...}`, c.path(metadataFile))
	}
	var observed observations
	if err := c.analyzeDepth(ctx, output.Each(observed.add)); err != nil {
		return err
	}
	return c.readRows(jointsFile, "frame,part,x,y,z_mm", func(row *csvfile.Row) error {
		return scorePart(m, observed, row, toleranceMillimeters*c.metadata.Intrinsics.FX/row.Number("z_mm"))
	})
}

// scorePart pools left and right in one metric, though each must be on its own side.
func scorePart(m metrics, observed observations, row *csvfile.Row, maxDistance float64) error {
	p, name := observed.largest(int(row.Number("frame"))).parts, strings.ToLower(row.Cell("part"))
	part, known := map[string]stance.Part{
		"face": p.Face, "head": p.Head, "torso": p.Torso,
		"left_hand": p.LeftHand, "right_hand": p.RightHand, "left_foot": p.LeftFoot, "right_foot": p.RightFoot,
	}[name]
	if !known {
		return fmt.Errorf("the part %q is none of face, head, torso, left_hand, right_hand, left_foot, right_foot", name)
	}
	distance := math.Hypot(float64(part.X)-row.Number("x"), float64(part.Y)-row.Number("y"))
	m.count(name[strings.Index(name, "_")+1:], part.Found() && distance <= maxDistance)
	return nil
}

func addMeanOverParts(m metrics) { m["mean"] = m.mean("face", "head", "torso", "hand", "foot") }
