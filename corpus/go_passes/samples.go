// Functions whose dumps the tests of `assay validate --go` read, and plant faults in. On amd64 with Go 1.19 every step
// is proved, but for two of Bits, whose two variables named math.f cannot be told apart once it is lowered.
package samples

import "math"

type Node struct {
	next  *Node
	value int64
	far   [10000]byte
}

type Wide struct{ a, b, c, d, e int32 }

type Small int16

var Head *Node

//go:noinline
func sink(a int8, b bool, w [3]int64) (bool, [2]int32) { return b, [2]int32{int32(a), int32(w[1])} }

func Needle(x uint64) bool { return x*x == 0x1234567812345679 }

func Subtract(x, y int64) int64 { return x - y }

func Mix(a, b, c int64) int64 { return (a^b)*c + a }

func Sum(s []int32) (total int64) {
	for _, v := range s {
		total += int64(v)
	}
	return
}

func Far(n *Node) byte { return n.far[9000] }

func (n *Node) Value() int64 { return n.value }

func Swap(p *int64, x int64) int64 {
	old := *p
	*p = x
	return old
}

func Link(a, b *Node) { a.next = b }

func Index(s []byte, i int) byte { return s[i] }

func Choose(x int) int {
	switch x {
	case 0:
		return 5
	case 1:
		return 9
	case 2:
		return 1
	case 3:
		return 77
	case 4:
		return 3
	case 5:
		return 12
	case 6:
		return 8
	case 7:
		return 2
	}
	return 0
}

func Larger(a, b, c int64) int64 {
	c *= 77
	if a > b {
		return c
	}
	return a
}

func Pass(w Wide, s Small, flag bool) (Wide, int32) {
	ok, pair := sink(int8(s), flag, [3]int64{1, int64(w.e), 3})
	if ok {
		w.a = pair[1]
	}
	return w, pair[0]
}

func Differ(a, b bool) bool { return a != b }

func Allocate(x int64) *Wide { return &Wide{b: int32(x)} }

func Bits(x, y float64) uint64 { return math.Float64bits(x) - math.Float64bits(y) }

func Spell(i uint) byte { return "a\u00a0z!"[i&3] + "hello"[1] }

func Twice[T int8 | int64](x T) T { return x + x }

func Counter(start int) func(int) int { return func(step int) int { return start + step } }

var _ = Twice[int8]
