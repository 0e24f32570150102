package skin

import (
	"image/color"
	"math"
	"sync"
)

// Bin is a cell of color space. Cells are narrow near gray, where dim and pale skin differs from a wall by little.
type Bin uint16

const (
	lumaBins, chromaBins = 18, 48 // the outermost stay empty, so that every bin has neighbors
	binCount             = lumaBins * chromaBins * chromaBins
	lumaBinWidth         = 14
)

// Quantizer maps colors to bins.
type Quantizer struct {
	luma, cb, cr  [256]Bin
	center, width [chromaBins]float64 // of a chroma bin
}

// SharedQuantizer returns the process's Quantizer.
func SharedQuantizer() *Quantizer { return quantizer() }

var quantizer = sync.OnceValue(func() *Quantizer {
	p := new(Quantizer)
	for v := range 256 {
		offset := float64(v) - 127.5
		bin := int(chromaBins/2 + math.Copysign(11.4*math.Log1p(math.Abs(offset)/20), offset))
		p.luma[v] = Bin((1 + min(max(v-14, 0)/lumaBinWidth, lumaBins-3)) * chromaBins * chromaBins)
		p.cb[v], p.cr[v] = Bin(bin*chromaBins), Bin(bin)
		p.width[bin]++
		p.center[bin] += (float64(v) - p.center[bin]) / p.width[bin]
	}
	return p
})

// Quantize returns a color's bin.
func (p *Quantizer) Quantize(y, cb, cr uint8) Bin { return p.luma[y] + p.cb[cb] + p.cr[cr] }

// describe returns the color in the center of a bin, and the bin's volume.
func (p *Quantizer) describe(b Bin) (c color.YCbCr, volume float64) {
	luma, cb, cr := b/(chromaBins*chromaBins), b/chromaBins%chromaBins, b%chromaBins
	c = color.YCbCr{Y: uint8(luma*lumaBinWidth + lumaBinWidth/2), Cb: uint8(p.center[cb] + 0.5), Cr: uint8(p.center[cr] + 0.5)}
	return c, lumaBinWidth * p.width[cb] * p.width[cr]
}

// Odds are log odds in steps of 1/OddsUnit, and never 0.
type Odds = int8

// OddsUnit is the Odds of e to 1.
const OddsUnit = 16

// Table computes the odds of each bin on first use, and caches them.
type Table struct {
	odds    [binCount]Odds
	compute func(Bin) float64
}

// At returns a bin's odds.
func (t *Table) At(b Bin) Odds {
	if t.odds[b] == 0 {
		t.fill(b)
	}
	return t.odds[b]
}

// Lookup writes the odds of each bin, plus offset, to dst.
func (t *Table) Lookup(dst []uint8, bins []Bin, offset uint8) {
	for i, b := range bins[:len(dst)] {
		dst[i] = uint8(t.At(b)) + offset
	}
}

//go:noinline
func (t *Table) fill(b Bin) {
	const maxLogOdds = 4 // so that priors can override any color
	t.odds[b] = Odds(math.Floor(min(max(t.compute(b), -maxLogOdds), maxLogOdds)*OddsUnit)) | 1
}

// Invalidate clears the cache. Call it after the table's inputs change.
func (t *Table) Invalidate() { clear(t.odds[:]) }
