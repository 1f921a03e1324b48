package main

type Image struct {
	pixels        []uint8
	width, height int
}

// blur sets each inner pixel of out to the mean of the nine around it in image, and gives the brightest.
func blur(out []uint8, image *Image) uint8 {
	var brightest uint8
	for y := 1; y < image.height-1; y++ {
		for x := 1; x < image.width-1; x++ {
			sum := 0
			for row := y - 1; row <= y+1; row++ {
				at := row*image.width + x
				sum += int(image.pixels[at-1]) + int(image.pixels[at]) + int(image.pixels[at+1])
			}
			mean := uint8(sum / 9)
			out[y*image.width+x] = mean
			if mean > brightest {
				brightest = mean
			}
		}
	}
	return brightest
}
