// Runs the Go kernels on the text of standard input, as main.c runs Assay's: the two must make the same calls.
// Prints each kernel's name, its least CPU time in nanoseconds, and a checksum of its results.
package main

import (
	"runtime"
	"syscall"
	"unsafe"
)

const trials, textBytes, keyCount, order, side = 8, 1 << 18, 1 << 15, 120, 512

var (
	text      [textBytes]byte
	keys      [keyCount]int32
	sorted    [keyCount]int32
	a, b, c   [order * order]float64
	pool      [1 << 12]Node
	composite [1 << 17]bool
	row       [1024]int
	blurred   [side * side]uint8
)

// Sums the lengths of the Collatz sequences that start at 1 to variable 0.
var collatz = []byte{
	2, 0, 10, 64, 2, 0, 3, 1, 1, 1, 2, 1, 8, 0, 10, 54, 2, 2, 1, 1, 4, 0, 3, 2, 2, 1, 1, 1, 6, 0, 10, 46, 2, 1,
	1, 3, 5, 0, 1, 1, 4, 0, 3, 1, 9, 8, 2, 1, 7, 1, 3, 1, 9, 8, 2, 0, 2, 3, 4, 0, 3, 0, 9, 0, 2, 2, 0, 0,
}

func now() int64 {
	const threadTime = 3
	var t syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadTime, uintptr(unsafe.Pointer(&t)), 0)
	return t.Nano()
}

// measure times run, which gives a result and leaves more in the size bytes at output.
func measure(name string, output unsafe.Pointer, size uintptr, run func() uint64) {
	var least int64
	var checksum uint64
	for trial := 0; trial < trials; trial++ {
		start := now()
		checksum = checksum*31 + run()
		if time := now() - start; trial == 0 || time < least {
			least = time
		}
	}
	for _, x := range unsafe.Slice((*byte)(output), size) {
		checksum = checksum*31 + uint64(x)
	}
	println(name, least, checksum)
}

func main() {
	runtime.LockOSThread()
	if n, _ := syscall.Read(0, text[:]); n != textBytes {
		panic("the text is too short")
	}
	source := string(text[:])
	random := uint32(1)
	for i := range keys {
		random = random*1664525 + 1013904223
		keys[i] = int32(random >> 20)
	}
	// Small whole numbers, so that a fused multiply and add rounds no differently.
	for i := range a {
		a[i], b[i] = float64(keys[i]), float64(keys[keyCount-1-i])
	}
	var state [8]uint32
	var counts Counts

	measure("hash", nil, 0, func() (sum uint64) {
		for i := 0; i < textBytes-256; i += 4 {
			sum += uint64(murmur(text[i:i+int(text[i])], uint32(i)))
		}
		return sum
	})
	measure("digest", unsafe.Pointer(&state), unsafe.Sizeof(state), func() uint64 {
		compress(&state, text[:])
		return uint64(compress(&state, text[:]))
	})
	measure("sort", unsafe.Pointer(&sorted), unsafe.Sizeof(sorted), func() uint64 {
		sorted = keys
		return uint64(rank(sorted[:], 1000))
	})
	measure("matrix", unsafe.Pointer(&c), unsafe.Sizeof(c), func() uint64 {
		return uint64(multiply(c[:], a[:], b[:], order))
	})
	measure("scanner", unsafe.Pointer(&counts), unsafe.Sizeof(counts), func() uint64 {
		return uint64(scan(source, &counts))
	})
	measure("interpreter", nil, 0, func() uint64 {
		return uint64(interpret(&Machine{variables: [8]int32{1000, 0, 0, -1}}, collatz))
	})
	measure("tree", nil, 0, func() uint64 {
		return uint64(tally(pool[:], keys[:]))<<32 + uint64(pool[100].count)
	})
	measure("primes", unsafe.Pointer(&composite), unsafe.Sizeof(composite), func() uint64 {
		return sieve(composite[:], 1000000007)
	})
	measure("distance", unsafe.Pointer(&row), unsafe.Sizeof(row), func() uint64 {
		return uint64(distance(source[:1000], source[5000:6000], row[:]))
	})
	measure("blur", unsafe.Pointer(&blurred), unsafe.Sizeof(blurred), func() uint64 {
		return uint64(blur(blurred[:], &Image{text[:], side, side}))
	})
}
