package main

// Every instruction is an opcode and one byte of operand.
const (
	opHalt = iota
	opPush
	opLoad
	opStore
	opAdd
	opMultiply
	opAnd
	opShiftRight
	opLess
	opJump
	opJumpIfZero
)

type Machine struct {
	stack     [16]int32
	variables [8]int32
}

// interpret runs a stack machine's code, and gives the top of its stack, or -1 for an unknown opcode.
func interpret(m *Machine, code []byte) int32 {
	pc, sp := 0, 0
	for {
		op, operand := code[pc], code[pc+1]
		pc += 2
		switch op {
		case opHalt:
			return m.stack[sp-1]
		case opPush:
			m.stack[sp] = int32(operand)
			sp++
		case opLoad:
			m.stack[sp] = m.variables[operand]
			sp++
		case opStore:
			sp--
			m.variables[operand] = m.stack[sp]
		case opAdd:
			sp--
			m.stack[sp-1] += m.stack[sp]
		case opMultiply:
			sp--
			m.stack[sp-1] *= m.stack[sp]
		case opAnd:
			sp--
			m.stack[sp-1] &= m.stack[sp]
		case opShiftRight:
			m.stack[sp-1] >>= operand
		case opLess:
			sp--
			var less int32
			if m.stack[sp-1] < m.stack[sp] {
				less = 1
			}
			m.stack[sp-1] = less
		case opJump:
			pc = int(operand)
		case opJumpIfZero:
			sp--
			if m.stack[sp] == 0 {
				pc = int(operand)
			}
		default:
			return -1
		}
	}
}
