package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// orientation returns how a camera says its photo is turned: Exif's 1 to 8, or
// 0. Scaling drops that note, so the pixels have to be turned instead.
func orientation(data []byte) int {
	const tag, entryBytes = 0x0112, 12
	_, tiff, _ := bytes.Cut(data[:min(len(data), 64<<10)], []byte("Exif\x00\x00"))
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(int(order.Uint32(tiff[4:])), len(tiff)-2):]
	entries := directory[2:]
	for n := order.Uint16(directory); n > 0 && len(entries) >= entryBytes; n, entries = n-1, entries[entryBytes:] {
		if order.Uint16(entries) == tag {
			return int(order.Uint16(entries[8:]))
		}
	}
	return 0
}

func upright(img *image.RGBA, orientation int) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return img
	}
	transposed := orientation >= 5
	mirrored := orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7
	flipped := orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8
	w, h := img.Rect.Dx(), img.Rect.Dy()
	if transposed {
		w, h = h, w
	}
	turned := image.NewRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			from := image.Pt(x, y)
			if mirrored {
				from.X = w - 1 - x
			}
			if flipped {
				from.Y = h - 1 - y
			}
			if transposed {
				from.X, from.Y = from.Y, from.X
			}
			turned.SetRGBA(x, y, img.RGBAAt(from.X, from.Y))
		}
	}
	return turned
}
