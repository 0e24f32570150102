package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
)

const (
	// maxTimeOffset is the maximum difference in seconds between an image and its depth map, and between the two durations.
	maxTimeOffset = 1.0
	// aspectTolerance is the maximum relative difference between their aspect ratios.
	aspectTolerance = 0.02
)

// pairReader gives each color frame the depth map that is nearest in time.
type pairReader struct {
	color, depth *Source
	offset       float64 // seconds by which the color starts later
	current      Frame   // of depth
	next         Frame   // read, and not yet nearer than current; it has no Depth otherwise
	depthEnded   bool
}

func openPair(ctx context.Context, depth, color string, o DepthOptions) (*Source, error) {
	p := new(pairReader)
	err := p.open(ctx, depth, color, o)
	if err == nil {
		err = p.check()
	}
	if err != nil {
		_ = p.close()
		return nil, err
	}
	info := p.color.Info()
	info.Name += " with " + p.depth.Info().Name
	return newSource(ctx, info, p)
}

func (p *pairReader) open(ctx context.Context, depth, color string, o DepthOptions) (err error) {
	var images, maps []timedImage
	if isDirectory(color) {
		o.FPS = cmp.Or(o.FPS, defaultDepthFPS)
		images, _ = findTimedImages(color, "rgb") // Open reports what is wrong with the directory
	}
	if images == nil {
		p.color, err = Open(ctx, color, o.Options)
	} else {
		info := Info{Name: color, FPS: o.FPS}
		r := newTimedImageReader(images, &info, func(img image.Image) (Frame, error) { return FromImage(img, 0), nil })
		p.color, err = newSource(ctx, info, o.Transform.wrap(r))
	}
	if err != nil {
		return err
	}
	o.FPS = cmp.Or(o.FPS, p.color.Info().FPS)
	if p.depth, err = openDepthOnly(ctx, depth, o); err != nil {
		return err
	}
	if images != nil && isDirectory(depth) {
		if maps, _ = findTimedImages(depth, "depth"); maps != nil {
			p.offset = images[0].time - maps[0].time
		}
	}
	p.current, err = p.depth.Read()
	return err
}

func isDirectory(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && stat.IsDir()
}

// check rejects two inputs that cannot be one recording.
func (p *pairReader) check() error {
	c, d := p.color.Info(), p.depth.Info()
	if aspectQuotient := float64(c.Size.X*d.Size.Y) / float64(c.Size.Y*d.Size.X); math.Abs(aspectQuotient-1) > aspectTolerance {
		return fmt.Errorf("%s is %dx%d and %s is %dx%d: color and depth must show the same view, so register one to the other, or use the depth alone",
			c.Name, c.Size.X, c.Size.Y, d.Name, d.Size.X, d.Size.Y)
	}
	if c.Duration > 0 && d.Duration > 0 && math.Abs(c.Duration+p.offset-d.Duration) > maxTimeOffset {
		return fmt.Errorf("%s lasts %.1f s and %s lasts %.1f s: they are not one recording, or a frame rate is wrong", c.Name, c.Duration, d.Name, d.Duration)
	}
	return nil
}

func (p *pairReader) read() (Frame, error) {
	frame, err := p.color.Read()
	if errors.Is(err, io.EOF) {
		if damage := errors.Join(p.color.Damage(), p.depth.Damage()); damage != nil {
			return frame, damageError{damage}
		}
	}
	if err != nil {
		return frame, err
	}
	now := frame.Time + p.offset
	if err := p.advance(now); err != nil {
		return frame, err
	}
	if math.Abs(p.current.Time-now) > max(maxTimeOffset, 1/p.depth.Info().FPS) {
		return frame, fmt.Errorf("the color has a frame at %.1f s, and the nearest depth is at %.1f s", frame.Time, p.current.Time-p.offset)
	}
	frame.Depth = p.current.Depth
	return frame, nil
}

// advance sets current to the map nearest to now. It does not block on a map that cannot be nearer.
func (p *pairReader) advance(now float64) error {
	for !p.depthEnded && p.current.Time+0.5/p.depth.Info().FPS < now {
		if p.next.Depth == nil {
			var err error
			if p.next, err = p.depth.Read(); errors.Is(err, io.EOF) {
				p.depthEnded = true
				break
			} else if err != nil {
				return err
			}
		}
		if p.next.Time-now > now-p.current.Time {
			break
		}
		p.current, p.next = p.next, Frame{}
	}
	return nil
}

func (p *pairReader) close() (err error) {
	for _, s := range [...]*Source{p.color, p.depth} {
		if s != nil {
			err = errors.Join(err, s.Close())
		}
	}
	return err
}
