// Helpers that the op tables and rules of several targets share.

// Whether a value of this type lives in an integer register.
func inGeneralRegister(t *Type) bool { return t.IsInteger() || t.IsBoolean() || t.IsPtrShaped() }

// Whether a reload of this type extends with zeros.
func reloadsUnsigned(t *Type) bool { return t.IsUnsigned() || t.IsBoolean() }

// Whether the offset can be a displacement, with room for whatever the symbol adds to it.
func isDisplacement(off int64, s Sym) bool { return is32Bit(off) && (s == nil || fitsSigned(off, 29)) }

// An op with both an immediate and an offset has the first in the high half of its auxint, and the second in the low.
func withOffset(value, off int32) int64 { return int64(value)<<32 | int64(uint32(off)) }
func valuePart(c int64) int32 { return int32(c >> 32) }
