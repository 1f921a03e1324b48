// What Go's rules may ask that cannot be executed from the tree: facts about the graph, symbols and the build. This
// adds to backend/lang/host.go, and both hide the tree's own declarations of the same names.

type Aux = *Symbol
type AuxCall = Symbol
type obj.LSym = Symbol

// Assay has no vector types, so nothing is proved about them.
func (t *Type) IsSIMD() bool { return false }

// Up to Go 1.16 an aux is an empty interface.
func sizeof(t *Type) int64 { return t.Size() }

func (t *Type) Width() int64 { return t.Size() }

type Frontend struct{}

var fe *Frontend

func (f *Frontend) CanSSA(t *Type) bool   { return CanSSA(t) }
func (f *Frontend) StringData(s Sym) Sym  { return s }
func (f *Frontend) Debug_checknil() bool { return false }

// These only tidy up or log.
func clobber(dead ...*Value) bool                    { return true }
func clobberIfDead(dead *Value) bool                 { return true }
func warnRule(enabled bool, v *Value, s string) bool { return true }
func noteRule(s string) bool                         { return true }
func countRule(v *Value, key string) bool            { return true }
func logLargeCopy(v *Value, size int64) bool         { return true }
func setPos(v *Value, position int32) bool           { return true }
func (v *Value) Pos() int32                          { return 0 }

// Questions of structure, which may have any answer.

func anyAnswer(question string, x, y *Value) bool

func canMergeLoadClobber(target, load, x *Value) bool { return anyAnswer("canMergeLoadClobber", load, x) }
func canonLessThan(x, y *Value) bool                  { return anyAnswer("canonLessThan", x, y) }
func (v *Value) rematerializeable() bool              { return anyAnswer("rematerializeable", v, nil) }
func (f *Func) useFMA(v *Value) bool                  { return anyAnswer("useFMA", v, nil) }
func mergePoint(b *Block, values ...*Value) *Block {
	return choose(anyAnswer("mergePoint", values[0], nil), b, nil)
}

// The register that holds x, or its packed flags. It is for contracts and for assumed.txt.
func valueOf(x *Value) uint64

// Facts with a contract.

// If true, the call's symbol is the function of that name. generic.ops has the meanings of some.
func isSameCall(callee Sym, name string) bool

// If true, every bit of x is zero.
func isConstZero(x *Value) bool

// If true, isReadOnly holds for all of the symbol's bytes.
func symIsRO(s Sym) bool

// A function of the package `contract` may always say no, and says yes only if its last argument is true.
func contract.inductionOverPhis(x *Value, truth bool) bool

// The tree's lists of ops are executed. At depth 0 they do not look through a phi, whose value is that of an argument.
func zeroUpper32Bits(x *Value, depth int) bool { return contract.inductionOverPhis(x, tree.zeroUpper32Bits(x, 0)) }
func zeroUpper48Bits(x *Value, depth int) bool { return contract.inductionOverPhis(x, tree.zeroUpper48Bits(x, 0)) }
func zeroUpper56Bits(x *Value, depth int) bool { return contract.inductionOverPhis(x, tree.zeroUpper56Bits(x, 0)) }

// No contract. A proof holds whatever these answer, and a counterexample that depends on one does not count.

func isMalloc(callee Sym) bool
func isDictArgSym(s Sym) bool
func symIsROZero(s Sym) bool
func isStackPtr(p *Value) bool
func isVolatile(p *Value) bool
func needRaceCleanup(callee Sym, call *Value) bool
func isDirectType(descriptor *Value) bool
func isDirectIface(table *Value) bool
func isDirectAndComparableType(descriptor *Value) bool
func isDirectAndComparableIface(table *Value) bool
func boundsABI(kind int64) int
func makeJumpTableSym(b *Block) Sym
func (f *Func) Entry() *Block
func (v *Value) ID() int32

// Switches of the build, each of which may be on or off.

func (c *Config) useAvg() bool
func (c *Config) useHmul() bool
func (c *Config) useFMA() bool
func (c *Config) UseFMA() bool
func (c *Config) useSSE() bool
func (c *Config) SoftFloat() bool
func (c *Config) Race() bool
func (c *Config) optimize() bool
func (c *Config) noDuffDevice() bool
func (c *Config) haveBswap16() bool
func (c *Config) haveBswap32() bool
func (c *Config) haveBswap64() bool
func (c *Config) shared() bool
func (c *Config) dynlink() bool
func (c *Config) hashMatches() bool
func (c *Config) callingConvention() uint8
func (c *Config) GOOS() string
func (c *Config) GOAMD64() int
func (c *Config) GOPPC64() int
func (c *Config) GORISCV64() int

var buildcfg.GOOS = config.GOOS
var buildcfg.GOAMD64 = config.GOAMD64
var buildcfg.GOPPC64 = config.GOPPC64
var buildcfg.GORISCV64 = config.GORISCV64
var objabi.GOPPC64 = config.GOPPC64

func (c *Config) ctxt() linkSettings {
	return linkSettings{linkArch{byteOrder{c.BigEndian}, choose(c.unalignedOK, int8(1), int8(c.PtrSize))}, c.shared, c.dynlink}
}

type HashDebug struct{}

var base.ConvertHash *HashDebug

func (h *HashDebug) MatchPos(position int32, note *Value) bool { return config.hashMatches }

// The path to the calling convention of the function that is being compiled.
type OwnSignature struct{}

const obj.ABIInternal = 1

func (f *Func) OwnAux() *OwnSignature     { return nil }
func (s *OwnSignature) Fn() *OwnSignature { return s }
func (s *OwnSignature) ABI() uint8        { return config.callingConvention }
