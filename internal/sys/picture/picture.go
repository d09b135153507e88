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
	"io"
	"net/http"
	"runtime/debug"
	"sync"

	_ "golang.org/x/image/webp" // registers its decoder

	"mugen/internal/chat"
)

// MaxBytes is the size of the largest image file that mugen takes.
const MaxBytes = 20 << 20

const (
	maxPixels = 64 << 20 // bounds the memory that decoding takes
	// The API scales down any longer side, and with many images refuses it.
	sentSide = 1568
	// Forty images of this size, in base64, still fit in a request.
	sentBytes = 512 << 10
)

// Sniff returns the media type of an image that a model can read, by its first bytes.
func Sniff(data []byte) (mediaType string, ok bool) {
	mediaType = http.DetectContentType(data)
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return mediaType, true
	}
	return "", false
}

// decoding is held while an image is in memory at its full size, so that many
// at once take no more memory than one.
var decoding sync.Mutex

// Check returns the media type of an image that Fit would take.
func Check(data []byte) (mediaType string, err error) {
	decoding.Lock()
	defer decoding.Unlock()
	defer debug.FreeOSMemory() // as in fit
	_, mediaType, err = decode(data)
	return mediaType, err
}

// Fit returns an image as it can be sent: unchanged if it is small enough,
// and otherwise scaled down and upright.
func Fit(data []byte) (chat.Image, error) {
	decoding.Lock()
	defer decoding.Unlock()
	return fit(data)
}

// Read is Fit for a file, which it does not read until its turn has come.
func Read(file io.Reader) (chat.Image, error) {
	decoding.Lock()
	defer decoding.Unlock()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return chat.Image{}, err
	}
	return fit(data)
}

func fit(data []byte) (chat.Image, error) {
	img, mediaType, err := decode(data)
	if err != nil {
		return chat.Image{}, err
	}
	size := img.Bounds().Size()
	// Only a GIF's first frame has been checked, so only that is sent.
	if len(data) <= sentBytes && max(size.X, size.Y) <= sentSide && mediaType != "image/gif" {
		return chat.Image{MediaType: mediaType, Data: data}, nil
	}
	defer debug.FreeOSMemory() // or the next image would take its memory on top of this one's
	scaled := upright(scale(img, sentSide), orientation(data))
	for side := sentSide * 3 / 4; ; side = side * 3 / 4 {
		fitted, err := encode(scaled, mediaType != "image/jpeg")
		if err != nil || len(fitted.Data) <= sentBytes {
			return fitted, err
		}
		scaled = scale(scaled, side)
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

// encode keeps a lossless image so if it can, for the sake of text in screenshots.
func encode(img image.Image, lossless bool) (chat.Image, error) {
	var b bytes.Buffer
	if lossless {
		if err := png.Encode(&b, img); err != nil || b.Len() <= sentBytes {
			return chat.Image{MediaType: "image/png", Data: b.Bytes()}, err
		}
	}
	var err error
	for _, quality := range []int{85, 65} {
		b.Reset()
		err = jpeg.Encode(&b, img, &jpeg.Options{Quality: quality})
		if b.Len() <= sentBytes {
			break
		}
	}
	return chat.Image{MediaType: "image/jpeg", Data: bytes.Clone(b.Bytes())}, err // b may have grown to many times that
}
