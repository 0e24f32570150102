package nn

// bottleneck is the block of MobileNetV2, computed band by band so that the expanded tensor never exists. Within a
// band, one panel of channels at a time passes from expand through a padded plane to depthwise.
type bottleneck struct{ expand, depthwise, project *convolution }

func (b *bottleneck) pack(c *compiler, sample *Tensor) error {
	for i, conv := range []*convolution{b.expand, b.depthwise} {
		err := conv.pack(c, sample)
		if err == nil && b.project.isQuantized {
			sample, err = c.evaluate(conv, &c.samples[i], sample)
		}
		if err != nil {
			return err
		}
	}
	if !b.project.isQuantized {
		return b.project.pack(c, nil)
	}
	encoding := getReLU6Encoding(c.Kernels, sample)
	b.project.packQuantized(c, encoding)
	b.depthwise.scaleOutput(1 / encoding.step)
	return nil
}

func (b *bottleneck) inferShape(inputs []*Tensor) (Shape, error) {
	expanded := b.expand.getOutputShape(inputs[0].Shape, b.expand.outputChannels)
	if err := expanded.validate(); err != nil {
		return Shape{}, err
	}
	return checkResidual(b.depthwise.getOutputShape(expanded, b.project.outputChannels), inputs)
}

func (b *bottleneck) run(w *workspace, output *Tensor, inputs []*Tensor) {
	expanded := b.expand.getOutputShape(inputs[0].Shape, b.expand.outputChannels)
	filteredSize := output.Width * expanded.Channels
	if !b.project.isQuantized {
		filteredSize *= 4
	}
	bandHeight := getBandHeight(output.Height, 4*panelWidth*b.depthwise.Stride*expanded.Width+filteredSize)
	for top := 0; top < output.Height; top += bandHeight {
		bottom := min(top+bandHeight, output.Height)
		b.filterBand(w, inputs[0], b.depthwise.getRegion(expanded, top, bottom))
		b.project.computeBand(w.kernels, &w.stages[2], output, inputs[1:], top, bottom)
	}
}

// filterBand computes region r of expand, and leaves the result of depthwise as the source of the third stage.
func (b *bottleneck) filterBand(w *workspace, input *Tensor, r region) {
	expand, depthwise, project := &w.stages[0], &w.stages[1], &w.stages[2]
	plane := resizeBuffer(&w.scratch, r.height*r.width*panelWidth)
	r.clearPadding(plane, panelWidth)

	b.expand.bindInput(w.kernels, expand, input, r.top, r.bottom)
	expand.Source, expand.Destination = expand.input, plane
	fillOffsets(&expand.DestinationOffsets, (r.padTop*r.width+r.padLeft)*panelWidth, r.bottom-r.top, r.width*panelWidth, r.inputWidth, panelWidth)

	pixelCount, pixelStride := r.rows*r.columns, len(b.depthwise.panels)*panelWidth
	b.project.bindRegion(project, region{rows: 1, columns: pixelCount}, pixelStride)
	if b.project.isQuantized {
		resizeBuffer(&project.SourceBytes, pixelCount*pixelStride)
		for i := range resizeBuffer(&project.RowScales, pixelCount) {
			project.RowScales[i] = 1
		}
	} else {
		project.input = resizeBuffer(&project.padded, pixelCount*pixelStride)
	}

	b.depthwise.bindRegion(depthwise, r, panelWidth)
	depthwise.Source, depthwise.DestinationOffsets = plane, project.SourceOffsets
	for panel := range b.expand.panels {
		b.expand.computePanel(w.kernels, expand, panel)
		b.depthwise.bindWeights(depthwise, panel)
		if b.project.isQuantized {
			depthwise.DestinationBytes = project.SourceBytes[panel*panelWidth:]
			w.kernels.DepthwiseToBytes(&depthwise.Panel)
		} else {
			depthwise.Destination = project.input[panel*panelWidth:]
			w.kernels.Depthwise(&depthwise.Panel)
		}
	}
}
