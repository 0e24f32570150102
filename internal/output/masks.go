package output

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"slices"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/atomicfile"
	"github.com/stance/stance/video"
)

// MaskSelector chooses one of a result's masks.
type MaskSelector func(*stance.Result) stance.Mask

// maskImage draws a result's mask at full size, 255 on 0.
type maskImage struct {
	selectMask MaskSelector
	gray       *image.Gray
}

func (m *maskImage) draw(r *stance.Result) *image.Gray {
	if m.gray == nil {
		m.gray = image.NewGray(image.Rectangle{Max: r.Size})
	}
	clear(m.gray.Pix)
	m.selectMask(r).Draw(m.gray)
	return m.gray
}

type maskVideo struct {
	maskImage
	*y4mWriter
}

// NewMasks returns a Writer of one mask for every frame, as gray YUV4MPEG2.
func NewMasks(out io.WriteCloser, fps float64, selectMask MaskSelector) Writer {
	return &maskVideo{maskImage{selectMask: selectMask}, newY4MWriter(out, fps)}
}

func (m *maskVideo) Write(_ video.Frame, r *stance.Result) error {
	return m.write(r.Size, true, m.draw(r).Pix)
}

// pngSignature is a tEXt chunk: its type, the keyword and the text.
const pngSignature = "tEXtSoftware\x00stance"

// MaskSequence is the naming of mask images: 000001.png and so on.
var MaskSequence = atomicfile.SequenceFormat{FirstIndex: 1, Digits: 6, Suffix: ".png", Signature: pngSignature}

type maskImages struct {
	maskImage
	files          *atomicfile.Sequence
	encoder        png.Encoder
	encoderBuffer  *png.EncoderBuffer
	encoded        bytes.Buffer
	signatureChunk []byte
}

// NewMaskImages returns a Writer of one PNG mask for every frame. files must have the format MaskSequence.
func NewMaskImages(files *atomicfile.Sequence, selectMask MaskSelector) Writer {
	m := &maskImages{selectMask: selectMask, files: files}
	m.encoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: m}
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(pngSignature)-len("tEXt")))
	m.signatureChunk = binary.BigEndian.AppendUint32(append(chunk, pngSignature...), crc32.ChecksumIEEE([]byte(pngSignature)))
	return m
}

func (m *maskImages) Write(_ video.Frame, r *stance.Result) error {
	const headerSize = 33 // the PNG magic number and the IHDR chunk
	m.encoded.Reset()
	if err := m.encoder.Encode(&m.encoded, m.draw(r)); err != nil {
		return err
	}
	return m.files.Append(slices.Insert(m.encoded.Bytes(), headerSize, m.signatureChunk...))
}

func (*maskImages) Close() error { return nil }

// Get and Put implement png.EncoderBufferPool.
func (m *maskImages) Get() *png.EncoderBuffer  { return m.encoderBuffer }
func (m *maskImages) Put(b *png.EncoderBuffer) { m.encoderBuffer = b }
