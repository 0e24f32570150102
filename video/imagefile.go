package video

import (
	"errors"
	"image"
	_ "image/gif" // each of these imports registers a decoder
	_ "image/jpeg"
	_ "image/png"
	"io"
	"os"

	"github.com/bep/imagemeta"
	_ "golang.org/x/image/bmp" // so do these
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

// ReadImage reads a JPEG, PNG, WebP, BMP, TIFF or GIF image of up to 120 megapixels, and applies a JPEG's EXIF orientation.
func ReadImage(path string) (image.Image, error) {
	img, err := decodeImage(path, checkPhotoSize)
	if err != nil {
		return nil, wrapWithName(path, err)
	}
	return img, nil
}

// readImage reads an image that is within the frame size limit.
func readImage(path string) (image.Image, error) { return decodeImage(path, checkSize) }

func decodeImage(path string, checkLimit func(size image.Point) error) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	newReader := func() io.ReadSeeker { return io.NewSectionReader(file, 0, info.Size()) }
	config, format, err := image.DecodeConfig(newReader())
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("not a JPEG, PNG, WebP, BMP, TIFF or GIF image")
	}
	if err != nil {
		return nil, err
	}
	if err := checkLimit(image.Pt(config.Width, config.Height)); err != nil {
		return nil, err
	}
	img, _, err := image.Decode(newReader())
	if err != nil || format != "jpeg" {
		return img, err
	}
	return orientImage(readEXIFOrientation(newReader()), img), nil
}

// readEXIFOrientation returns the zero orientation for a JPEG whose EXIF data is missing or invalid.
func readEXIFOrientation(jpeg io.ReadSeeker) (o orientation) {
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: jpeg, ImageFormat: imagemeta.JPEG, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(uint16)
			o = exifOrientations[value]
			return imagemeta.ErrStopWalking
		},
	})
	return o
}
