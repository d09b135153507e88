package picture

import (
	"image"
	"image/draw"
	"iter"
)

// scale returns img on white, with no side longer than side. Each pixel is the
// mean of the area that it covers. It works a row at a time: the scalers of
// x/image take either 150 MB or a second for a photo.
func scale(img image.Image, side int) *image.RGBA {
	from := img.Bounds().Size()
	to := from
	if long := max(from.X, from.Y); long > side {
		to = image.Pt(max(from.X*side/long, 1), max(from.Y*side/long, 1))
	}
	scaled := image.NewRGBA(image.Rectangle{Max: to})
	row := image.NewRGBA(image.Rect(0, 0, from.X, 1))
	sums := make([][4]int64, to.X) // of red, green, blue and alpha
	area := int64(from.X) * int64(from.Y)
	for y := range to.Y {
		clear(sums)
		for sourceY, height := range covered(y, from.Y, to.Y) {
			draw.Draw(row, row.Rect, img, img.Bounds().Min.Add(image.Pt(0, sourceY)), draw.Src)
			for x := range sums {
				for sourceX, width := range covered(x, from.X, to.X) {
					pixel, weight, sum := row.Pix[4*sourceX:][:4], width*height, &sums[x]
					sum[0] += int64(pixel[0]) * weight
					sum[1] += int64(pixel[1]) * weight
					sum[2] += int64(pixel[2]) * weight
					sum[3] += int64(pixel[3]) * weight
				}
			}
		}
		for x, sum := range sums {
			white := 0xff*area - sum[3] // what shows through
			for channel, pixel := 0, scaled.Pix[scaled.PixOffset(x, y):]; channel < 4; channel++ {
				pixel[channel] = uint8((sum[channel] + white) / area)
			}
		}
	}
	return scaled
}

// covered yields the pixels of a line of length from that pixel i of a line of
// length to covers, each with its weight. The weights add up to from.
func covered(i, from, to int) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		start, end := i*from, (i+1)*from
		for source := start / to; source*to < end; source++ {
			if !yield(source, int64(min(end, (source+1)*to)-max(start, source*to))) {
				return
			}
		}
	}
}
