// Package picture checks images and shrinks them to what a model accepts.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers its decoder
	"image/jpeg"
	"image/png"
	"net/http"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers its decoder

	"mugen/internal/chat"
)

// MaxBytes is the size of the largest image file that mugen takes.
const MaxBytes = 20 << 20

const (
	maxPixels = 64 << 20 // bounds the memory that decoding takes
	// The API scales down any longer side, and with many images refuses it.
	sentSide = 1568
	// Twenty images of this size, in base64, still fit in a request.
	sentBytes = 1 << 20
)

// Sniff returns the media type of an image that a model can read, by its first bytes.
func Sniff(data []byte) (mediaType string, ok bool) {
	switch mediaType = http.DetectContentType(data); mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return mediaType, true
	}
	return "", false
}

// Check returns the media type of an image that Fit would take.
func Check(data []byte) (mediaType string, err error) {
	_, mediaType, err = decode(data)
	return mediaType, err
}

// Fit returns an image as it can be sent: unchanged if it is small enough,
// and otherwise scaled down and upright.
func Fit(data []byte) (chat.Image, error) {
	img, mediaType, err := decode(data)
	if err != nil {
		return chat.Image{}, err
	}
	size := img.Bounds().Size()
	// Only a GIF's first frame has been checked, so only that is sent.
	if len(data) <= sentBytes && max(size.X, size.Y) <= sentSide && mediaType != "image/gif" {
		return chat.Image{MediaType: mediaType, Data: data}, nil
	}
	for side := sentSide; ; side = side * 3 / 4 {
		fitted, err := encode(upright(scale(img, side), orientation(data)), mediaType != "image/jpeg")
		if err != nil || len(fitted.Data) <= sentBytes {
			return fitted, err
		}
	}
}

func decode(data []byte) (image.Image, string, error) {
	if len(data) > MaxBytes {
		return nil, "", fmt.Errorf("the image is over %d MB: shrink it first", MaxBytes>>20)
	}
	mediaType, ok := Sniff(data)
	if !ok {
		return nil, "", errors.New("not a PNG, JPEG, GIF or WebP image: convert it first")
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && int64(config.Width)*int64(config.Height) > maxPixels {
		return nil, "", fmt.Errorf("the image is %d×%d, over %d megapixels: shrink it first", config.Width, config.Height, maxPixels>>20)
	}
	var img image.Image
	if err == nil {
		img, _, err = image.Decode(bytes.NewReader(data))
	}
	if err == nil && img.Bounds().Empty() {
		err = errors.New("it has no pixels")
	}
	if err != nil {
		return nil, "", fmt.Errorf("the image cannot be read (%w): save it again as a PNG or JPEG", err)
	}
	return img, mediaType, nil
}

// scale returns img on white, with no side longer than side.
func scale(img image.Image, side int) *image.RGBA {
	size := img.Bounds().Size()
	if long := max(size.X, size.Y); long > side {
		size = image.Pt(max(size.X*side/long, 1), max(size.Y*side/long, 1))
	}
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(scaled, scaled.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(scaled, scaled.Rect, img, img.Bounds(), draw.Over, nil)
	return scaled
}

// encode keeps a lossless image so if it can, for the sake of text in screenshots.
func encode(img image.Image, lossless bool) (chat.Image, error) {
	var b bytes.Buffer
	if lossless {
		if err := png.Encode(&b, img); err != nil || b.Len() <= sentBytes {
			return chat.Image{MediaType: "image/png", Data: b.Bytes()}, err
		}
		b.Reset()
	}
	err := jpeg.Encode(&b, img, &jpeg.Options{Quality: 85})
	return chat.Image{MediaType: "image/jpeg", Data: b.Bytes()}, err
}
