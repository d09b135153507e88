package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func saved(format string, img image.Image) []byte {
	var b bytes.Buffer // takes every write
	switch format {
	case "png":
		_ = png.Encode(&b, img)
	case "jpeg":
		_ = jpeg.Encode(&b, img, nil)
	case "gif":
		_ = gif.Encode(&b, img, nil)
	}
	return b.Bytes()
}

func black(w, h int) *image.Gray { return image.NewGray(image.Rect(0, 0, w, h)) }

func fitted(t *testing.T, data []byte) (image.Image, string) {
	t.Helper()
	got, err := Fit(data)
	if err != nil {
		t.Fatal(err)
	}
	img, format, err := image.Decode(bytes.NewReader(got.Data))
	if err != nil || got.MediaType != "image/"+format || len(got.Data) > sentBytes {
		t.Fatalf("%d bytes of %s, called %s; error %v", len(got.Data), format, got.MediaType, err)
	}
	return img, format
}

func isWhite(c color.Color) bool { return color.GrayModel.Convert(c).(color.Gray).Y > 200 }

func TestASmallImageIsSentAsItIs(t *testing.T) {
	for _, format := range []string{"png", "jpeg"} {
		data := saved(format, black(sentSide, 2))
		if got, err := Fit(data); err != nil || got.MediaType != "image/"+format || !bytes.Equal(got.Data, data) {
			t.Errorf("a %s became %d bytes of %s, error %v", format, len(got.Data), got.MediaType, err)
		}
	}
}

func TestOthersAreMadeToFit(t *testing.T) {
	noise := image.NewRGBA(image.Rect(0, 0, 640, 640))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for name, c := range map[string]struct {
		data   []byte
		format string
		size   image.Point
	}{
		"a wide screenshot": {saved("png", black(2*sentSide, 20)), "png", image.Pt(sentSide, 10)},
		"a tall photo":      {saved("jpeg", black(20, 2*sentSide)), "jpeg", image.Pt(10, sentSide)},
		"a hairline":        {saved("png", black(9000, 1)), "png", image.Pt(sentSide, 1)},
		"a GIF":             {saved("gif", black(8, 8)), "png", image.Pt(8, 8)},
		"a heavy PNG":       {saved("png", noise), "jpeg", image.Pt(640, 640)},
	} {
		if img, format := fitted(t, c.data); format != c.format || img.Bounds().Size() != c.size {
			t.Errorf("%s became a %s of %v", name, format, img.Bounds().Size())
		}
	}
	if img, _ := fitted(t, saved("png", image.NewRGBA(image.Rect(0, 0, 2000, 2)))); !isWhite(img.At(0, 0)) {
		t.Error("what was clear is not white, so black text on it is lost")
	}
}

func exif(order binary.AppendByteOrder, turn uint16) []byte {
	tiff := []byte("MM")
	if order == binary.LittleEndian {
		tiff = []byte("II")
	}
	tiff = order.AppendUint32(order.AppendUint16(tiff, 42), 8)
	tiff = append(order.AppendUint16(tiff, 2), make([]byte, 12)...) // two entries, the first of no interest
	tiff = order.AppendUint32(order.AppendUint16(order.AppendUint16(tiff, 0x0112), 3), 1)
	return slices.Concat([]byte("Exif\x00\x00"), order.AppendUint16(tiff, turn), []byte{0, 0})
}

func TestAScaledPhotoIsUpright(t *testing.T) {
	img := black(1600, 32)
	draw.Draw(img, image.Rect(0, 0, 800, 16), image.White, image.Point{}, draw.Src)
	photo := saved("jpeg", img)
	// Where the top left corner belongs, for each of Exif's orientations.
	for i, corner := range []image.Point{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}} {
		note := exif([]binary.AppendByteOrder{binary.BigEndian, binary.LittleEndian}[i%2], uint16(i+1))
		got, _ := fitted(t, slices.Concat(photo[:2], []byte{0xff, 0xe1, 0, byte(len(note) + 2)}, note, photo[2:]))
		last := got.Bounds().Max.Sub(image.Pt(1, 1))
		if tall := last.Y > last.X; tall != (i >= 4) || !isWhite(got.At(corner.X*last.X, corner.Y*last.Y)) {
			t.Errorf("orientation %d gave %v, with the corner elsewhere than %v", i+1, got.Bounds(), corner)
		}
	}
}

func TestWhatCannotBeSentNamesTheCause(t *testing.T) {
	whole := saved("png", black(64, 64))
	for want, data := range map[string][]byte{
		"not a PNG, JPEG, GIF or WebP": []byte("<svg/>"),
		"cannot be read":               whole[:len(whole)-20],
		"over 20 MB":                   append(whole, make([]byte, MaxBytes)...),
		"65535×65535, over 64":         []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
	} {
		if _, err := Check(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

// FuzzOrientation looks for a note that makes the parser panic.
func FuzzOrientation(f *testing.F) {
	f.Add(exif(binary.BigEndian, 6))
	f.Add(exif(binary.LittleEndian, 999)[:30])
	f.Add([]byte("Exif\x00\x00II*\x00\xff\xff\xff\xff"))
	f.Fuzz(func(_ *testing.T, data []byte) { upright(image.NewRGBA(image.Rect(0, 0, 3, 2)), orientation(data)) })
}

func TestFineDetailIsAveragedAndNotDropped(t *testing.T) {
	stripes := black(2*sentSide, 2)
	for i := 0; i < len(stripes.Pix); i += 2 {
		stripes.Pix[i] = 200
	}
	img, _ := fitted(t, saved("png", stripes))
	for x := range sentSide {
		if got := img.At(x, 0); got != (color.RGBA{100, 100, 100, 255}) {
			t.Fatalf("pixel %d is %v", x, got)
		}
	}
}

func TestACheckedImageDoesNotStayInMemory(t *testing.T) {
	const side = 6000
	data := saved("png", black(side, side))
	runtime.GC()
	if _, err := Check(data); err != nil {
		t.Fatal(err)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc >= side*side {
		t.Errorf("%d MB are still taken, and the next image would come on top", memory.HeapAlloc>>20)
	}
}
