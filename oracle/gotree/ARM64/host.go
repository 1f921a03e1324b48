// What the prover needs to be told of the values in Go's ARM64 rules.

// Rules use the op of the value as a condition, so each op whose only argument is flags is a case of its own.
func flagArg(v *Value) *Value {
	switch v.Op {
	case OpARM64Equal, OpARM64NotEqual, OpARM64LessThanNoov, OpARM64GreaterEqualNoov,
		OpARM64LessThan, OpARM64LessEqual, OpARM64GreaterThan, OpARM64GreaterEqual,
		OpARM64LessThanU, OpARM64LessEqualU, OpARM64GreaterThanU, OpARM64GreaterEqualU,
		OpARM64LessThanF, OpARM64LessEqualF, OpARM64GreaterThanF, OpARM64GreaterEqualF,
		OpARM64NotLessThanF, OpARM64NotLessEqualF, OpARM64NotGreaterThanF, OpARM64NotGreaterEqualF,
		OpARM64CSETM, OpARM64ADCzerocarry, OpARM64NGCzerocarry:
		return tree.flagArg(v)
	}
	return nil
}
