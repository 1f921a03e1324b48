// Helpers of the generic rules.

// Constants.
func lowestBit[T int8 | int16 | int32 | int64](c T) int64     { return int64(bits.TrailingZeros64(uint64(c))) }
func isMostNegative[T int8 | int16 | int32 | int64](c T) bool { return c < 0 && c-1 > 0 }

func isIntegerConstant(x *Value) bool {
	return x.Op == OpConst8 || x.Op == OpConst16 || x.Op == OpConst32 || x.Op == OpConst64
}

// Shifts.
func bitsIn(t *Type) int64                     { return 8 * t.Size() }
func isShiftInRange(count int64, t *Type) bool { return uint64(count) < uint64(bitsIn(t)) }
func isRotation(left, right int64, t *Type) bool {
	return isShiftInRange(left, t) && left+right == bitsIn(t)
}

// Types.

// Whether a store of a t writes every byte that a store of a u at the same address does. Padding is not written.
func covers(t, u *Type) bool {
	return t == u || (t.IsInteger() || t.IsFloat() || t.IsPtrShaped()) && t.Size() >= u.Size()
}

// Whether `size` bytes of a t can be one integer load or store. Pointers must stay pointers, for the write barrier.
func movesAsInteger(t *Type, size int64) bool {
	return size <= config.RegSize && !t.HasPointers() && (config.unalignedOK || t.Alignment() >= size)
}

// Addresses.
func isApart(p *Value, t *Type, q *Value, u *Type) bool { return disjoint(p, t.Size(), q, u.Size()) }

// Whether the `size` bytes at p+offset are among the n bytes at q. No object reaches 2^31 bytes.
func liesWithin(p *Value, offset, size int64, q *Value, n int64) bool {
	return isSamePtr(p, q) && offset >= 0 && size >= 0 && size <= n && offset <= n-size && n < 1<<31
}

func startsWithin(p, q *Value, size, n int64) bool { return liesWithin(p, 0, size, q, n) }
