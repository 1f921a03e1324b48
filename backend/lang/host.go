// What rules and meanings may ask the compiler. A function without a body becomes a Query term named after it
// ("isSamePtr", "Type.Size"), and so does reading a field of Value, Block or Config ("Value.Uses"). The fields of
// config and typ take no operand ("Config.PtrSize", "Types.UInt64").
//
// queries.cpp answers them in the compiler. The prover enumerates types and configurations, and knows the other
// answers only by the contracts written here.

type Value struct {
	Op     Op // Compares with OpConst64, OpAMD64ADDQ, ...: the op's number.
	Type   *Type
	AuxInt int64
	Aux    *Symbol
	Uses   int32
	Block  *Block
	Args   []*Value // Indexing is "Value.Args" (value, index), and len is "Value.ArgCount".
}

type Block struct{ Func *Func }
type Symbol struct{}
type Type struct{}
type Op uint16
type Sym = *Symbol

// There is one Func, Pass, Config and Types. A method of this file may also be read as a field.
type Func struct {
	Config *Config
	pass   *Pass
}
type Pass struct{}

var config *Config
var typ *Types

func (v *Value) ArgCount() int
func (p *Pass) name() string { return passName() }
func (c *Config) Types() *Types { return typ }
func (c *Config) ctxt() linkContext {
	return linkContext{linkArch{byteOrder{c.BigEndian}, choose(c.unalignedOK, int8(1), int8(c.PtrSize))}}
}

type Config struct {
	PtrSize     int64
	RegSize     int64
	BigEndian   bool
	unalignedOK bool
	arch        string
}

type Types struct {
	Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Int, UInt, Uintptr *Type
	Float32, Float64, String, BytePtr, Mem, Flags, Void                                *Type
	Int32Ptr, UInt32Ptr, IntPtr, UintptrPtr, Float32Ptr, Float64Ptr, BytePtrPtr        *Type
}

func (t *Type) Size() int64
func (t *Type) Alignment() int64
func (t *Type) IsBoolean() bool
func (t *Type) IsInteger() bool
func (t *Type) IsSigned() bool
func (t *Type) IsUnsigned() bool
func (t *Type) IsFloat() bool
func (t *Type) IsComplex() bool
func (t *Type) IsPtr() bool
func (t *Type) IsPtrShaped() bool
func (t *Type) IsString() bool
func (t *Type) IsSlice() bool
func (t *Type) IsInterface() bool
func (t *Type) IsStruct() bool
func (t *Type) IsArray() bool
func (t *Type) IsTuple() bool
func (t *Type) IsMemory() bool
func (t *Type) IsFlags() bool
func (t *Type) HasPointers() bool
func (t *Type) Elem() *Type
func (t *Type) PtrTo() *Type
func (t *Type) NumElem() int64
func (t *Type) NumFields() int
func (t *Type) FieldType(i int) *Type
func (t *Type) FieldOff(i int) int64
func CanSSA(t *Type) bool
func newTuple(first, second *Type) *Type

// The name of the running pass. No contract.
func passName() string

// If true, p and q are the same address.
func isSamePtr(p, q *Value) bool

// If true, the n bytes at p and the m bytes at q do not overlap.
func disjoint(p *Value, n int64, q *Value, m int64) bool

// If true, x is not negative, read as a signed number of its type's width.
func isNonNegative(x *Value) bool

// Whether `load` has no use but `target`, and the memory it reads is still current where `target` runs. No contract.
func canMergeLoad(target, load *Value) bool

// If true, the symbol is in the frame, and stands for its offset from SP. Otherwise it stands for its address; nil
// stands for 0.
func symOnStack(s Sym) bool

// What the symbol stands for is a multiple of this power of two.
func symAlignment(s Sym) int64

// The number of bytes in the symbol. For a string constant, its length.
func symSize(s Sym) int64

// If true, every memory holds the symbol's `size` bytes at `offset` unchanged, and readOnlyBits gives what a load of
// them would.
func isReadOnly(s Sym, offset, size int64) bool
func readOnlyBits(s Sym, offset, size int64) uint64

// The same under Go's names.
func read8(s Sym, offset int64) uint8 { return uint8(readOnlyBits(s, offset, 1)) }
func read16(s Sym, offset int64, order byteOrder) uint16 {
	loaded := uint16(readOnlyBits(s, offset, 2))
	return choose(order.isBig == config.BigEndian, loaded, bits.ReverseBytes16(loaded))
}
func read32(s Sym, offset int64, order byteOrder) uint32 {
	loaded := uint32(readOnlyBits(s, offset, 4))
	return choose(order.isBig == config.BigEndian, loaded, bits.ReverseBytes32(loaded))
}
func read64(s Sym, offset int64, order byteOrder) uint64 {
	loaded := uint64(readOnlyBits(s, offset, 8))
	return choose(order.isBig == config.BigEndian, loaded, bits.ReverseBytes64(loaded))
}

func (s *Symbol) length() int { return int(symSize(s)) }

// Go's package types, in terms of the above.
type types.Type = Type
type types.Cmp int8

const types.CMPeq types.Cmp = 0
const (
	types.TBOOL = iota
	types.TINT8
	types.TINT16
	types.TINT32
	types.TINT64
	types.TUINT8
	types.TUINT16
	types.TUINT32
	types.TUINT64
	types.TINT
	types.TUINT
	types.TUINTPTR
	types.TFLOAT32
	types.TFLOAT64
	types.TSTRING
)

var types.Types = [...]*Type{typ.Bool, typ.Int8, typ.Int16, typ.Int32, typ.Int64, typ.UInt8, typ.UInt16, typ.UInt32,
	typ.UInt64, typ.Int, typ.UInt, typ.Uintptr, typ.Float32, typ.Float64, typ.String}
var types.TypeMem = typ.Mem
var types.TypeFlags = typ.Flags
var types.TypeVoid = typ.Void
var types.PtrSize = int(config.PtrSize)

func types.NewTuple(first, second *Type) *Type { return newTuple(first, second) }
func types.NewPtr(t *Type) *Type               { return t.PtrTo() }

func (t *Type) IsUintptr() bool { return t == typ.Uintptr }
func (t *Type) IsVoid() bool    { return t == typ.Void }

// Types have no order here: the answer is CMPeq, or it is not.
func (t *Type) Compare(u *Type) types.Cmp { return choose(t == u, types.CMPeq, 1) }
