// What Go's rules may ask that cannot be executed from the tree: facts about the graph, symbols and the build. This
// adds to backend/lang/host.go, and both hide the tree's own declarations of the same names.

type Aux = *Symbol
type AuxCall = Symbol
type obj.LSym = Symbol

// Assay has no vector types, so nothing is proved about them.
func (t *Type) IsSIMD() bool { return false }

// Up to Go 1.16 an aux is an empty interface.
func sizeof(t *Type) int64 { return t.Size() }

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

// Facts with a contract.

// If true, the call's symbol is the function of that name. generic.ops has the meanings of some.
func isSameCall(callee Sym, name string) bool

// If true, every bit of x is zero.
func isConstZero(x *Value) bool

// If true, isReadOnly holds for all of the symbol's bytes.
func symIsRO(s Sym) bool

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
func canMergeLoadClobber(target, load, x *Value) bool
func canonLessThan(x, y *Value) bool
func mergePoint(b *Block, values ...*Value) *Block { return choose(hasMergePoint(b), b, nil) }
func hasMergePoint(b *Block) bool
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
