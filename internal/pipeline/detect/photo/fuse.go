package photo

import (
	"math"

	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/detect/skin"
)

// estimateLogOdds returns the log odds of skin from color, position and texture. It alternates between
// classifying the cells and estimating the color histograms of both classes.
func (c *cells) estimateLogOdds(ratio *skin.LikelihoodRatio, faces []face.Face) field {
	regions, priors := c.labelRegions(faces), newRegionPriors(faces)
	smoother := c.newSmoother(params.SmoothingRadius*math.Sqrt(float64(len(c.bins))), params.EdgeStep)
	texturePenalty, odds := c.texturePenalty(regions), c.lookupLogOdds(ratio.ModelTable())
	for i, z := range regions {
		odds.values[i] += priors[z].logOdds
	}
	for range params.Iterations {
		ratio.Skin.Clear()
		ratio.NonSkin.Clear()
		for i, z := range regions {
			probability := min(max(0.5+odds.values[i]/3, 0), 1) // a linear approximation of the logistic function
			ratio.Skin.Add(c.bins[i], probability*priors[z].skinWeight)
			ratio.NonSkin.Add(c.bins[i], 1-probability*priors[z].confidence)
		}
		ratio.Invalidate()
		odds = c.lookupLogOdds(&ratio.Table)
		for i, z := range regions {
			odds.values[i] += priors[z].logOdds - texturePenalty.values[i]
		}
		smoother.smooth(odds)
	}
	return odds
}

// texturePenalty returns the log odds against skin from each cell's texture, of which hair and cloth have more than cheeks.
func (c *cells) texturePenalty(regions []region) field {
	const typicalTexture = 0.04
	c.newSmoother(2, 100).smooth(c.texture)
	sum, count := float32(typicalTexture), float32(1)
	for i, z := range regions {
		if z == cheeks {
			sum, count = sum+c.texture.values[i], count+1
		}
	}
	penalty := c.newField()
	for i, z := range regions {
		if penalty.values[i] = params.TexturePenalty * max(c.texture.values[i]-sum/count/2, 0); z == cheeks {
			penalty.values[i] *= 0.3
		}
	}
	return penalty
}

// lookupLogOdds returns the log odds of each cell's color.
func (c *cells) lookupLogOdds(table *skin.Table) field {
	odds := c.newField()
	for i, b := range c.bins {
		odds.values[i] = float32(table.At(b)) / skin.OddsUnit
	}
	return odds
}
