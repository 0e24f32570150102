package eval

import (
	"context"
	"slices"

	"github.com/stance/stance/internal/fileio/csvfile"
)

func scoreNobody(ctx context.Context, c *Clip, m metrics) error {
	observed, err := c.observe(ctx)
	frames := metrics{}
	for _, people := range observed {
		frames.count("false", len(people) > 0)
	}
	m.add("false", frames["false"].value(), 1)
	return err
}

func scorePresence(ctx context.Context, c *Clip, m metrics) error {
	const minIoU = 0.3 // labeled boxes are loose
	observed, err := c.observe(ctx)
	if err != nil {
		return err
	}
	var truePositives, predicted, labeled int
	err = c.readRows(boxesFile, "frame,left,top,width,height", func(row *csvfile.Row) error {
		truth := newBox(row.Number("left"), row.Number("top"), row.Number("width"), row.Number("height"))
		people := observed.at(int(row.Number("frame")))
		if slices.ContainsFunc(people, func(p observation) bool { return truth.IoU(p.box) >= minIoU }) {
			truePositives++
		}
		predicted, labeled = predicted+len(people), labeled+1
		return nil
	})
	m["f"] = fMeasure(truePositives, predicted-truePositives, labeled-truePositives)
	return err
}
