package main

// murmur is the 32-bit MurmurHash3 of data.
func murmur(data []byte, seed uint32) uint32 {
	h := seed
	length := uint32(len(data))
	for len(data) >= 4 {
		k := uint32(data[0]) | uint32(data[1])<<8 | uint32(data[2])<<16 | uint32(data[3])<<24
		data = data[4:]
		k *= 0xcc9e2d51
		h ^= (k<<15 | k>>17) * 0x1b873593
		h = (h<<13|h>>19)*5 + 0xe6546b64
	}
	var k uint32
	for i := len(data) - 1; i >= 0; i-- {
		k = k<<8 | uint32(data[i])
	}
	k *= 0xcc9e2d51
	h ^= (k<<15|k>>17)*0x1b873593 ^ length
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}
