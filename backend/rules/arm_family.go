// What the tables and rules of arm and arm64 share. Both tables have `type flags struct { N, Z, C, V bool }`.

func lowOnes(width int64) uint64 { return uint64(1)<<uint64(width) - 1 }
func isLowOnes(c int64) bool { return c > 0 && c&(c+1) == 0 }

// The hardware's numbers. Flipping the lowest bit gives the opposite condition.
const (
	condEQ = iota
	condNE
	condHS
	condLO
	condMI
	condPL
	condVS
	condVC
	condHI
	condLS
	condGE
	condLT
	condGT
	condLE
	condAlways
)

func conditionHolds(condition uint8, f flags) bool {
	holds := false
	switch condition &^ 1 {
	case condEQ:
		holds = f.Z
	case condHS:
		holds = f.C
	case condMI:
		holds = f.N
	case condVS:
		holds = f.V
	case condHI:
		holds = f.C && !f.Z
	case condGE:
		holds = f.N == f.V
	case condGT:
		holds = f.N == f.V && !f.Z
	}
	return holds != (condition&1 == 1)
}

// The condition of an op that makes a bool from flags.
func conditionOf(op Op) uint8 {
	switch op {
	case OpEqual:
		return condEQ
	case OpNotEqual:
		return condNE
	case OpGreaterEqualU:
		return condHS
	case OpLessThanU:
		return condLO
	case OpLessThanF:
		return condMI
	case OpGreaterThanU:
		return condHI
	case OpLessEqualU:
		return condLS
	case OpGreaterEqual:
		return condGE
	case OpLessThan:
		return condLT
	case OpGreaterThan:
		return condGT
	case OpLessEqual:
		return condLE
	}
	panic("the op has no condition")
}

// C means that there was no borrow. Extending the sign keeps the unsigned order.
func flagsOfDifference[T int32 | int64](x, y T) flags {
	return flags{N: x-y < 0, Z: x == y, C: uint64(x) >= uint64(y), V: (x < y) != (x-y < 0)}
}

func flagsOfFloats[T float32 | float64](x, y T) flags {
	return flags{N: x < y, Z: x == y, C: !(x < y), V: x != x || y != y}
}
