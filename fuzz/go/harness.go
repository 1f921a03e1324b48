// Functions exported by Assay, and a harness that makes their runs and prints a line for each.
package main

import (
	"bufio"
	"math"
	"math/bits"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"unsafe"
)

// What the exported functions use.

type failure string // The kind of a panic.

// An interface is two plain words here, because its table word need not be a real table.
type iface struct {
	F0 uintptr
	F1 *uint8
}

type stringHeader struct {
	data   unsafe.Pointer
	length int
}

type sliceHeader struct {
	data             unsafe.Pointer
	length, capacity int
}

const wordSize = unsafe.Sizeof(uintptr(0))

var closureContext unsafe.Pointer

var _ = atomic.LoadUint32

func word(x int64) int           { return int(x) }
func high32(x, y int32) int64    { return int64(x) * int64(y) >> 32 }
func high32u(x, y uint32) uint64 { return uint64(x) * uint64(y) >> 32 }

func high64u(x, y uint64) uint64 {
	high, _ := bits.Mul64(x, y)
	return high
}

func high64(x, y int64) int64 {
	return int64(high64u(uint64(x), uint64(y))) - x>>63&y - y>>63&x
}

func number(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func min64(x, y int64) int64 {
	if x < y {
		return x
	}
	return y
}

func min64u(x, y uint64) uint64 {
	if x < y {
		return x
	}
	return y
}

// Unlike math.Min, and like the built-in min of newer releases, a NaN wins even over an infinity.
func minFloat(x, y float64) float64 {
	if x != x || y != y {
		return math.NaN()
	}
	return math.Min(x, y)
}

// The harness. Its tables hold literals as strings of hexadecimal numbers.

type function struct {
	name    string
	value   interface{} // The function; for an external one, the address of the variable that stands for it.
	replies string      // Of an external one: replyPeriod lists of results.
}

type module struct {
	functions []function
	globals   []interface{} // Their addresses.
	initial   string        // For each global: whether it is writable, and its value.
	runs      string        // For each run: its function, then each argument as 0 and a value, or 1 + an earlier one.
}

// The state of one run.
type machine struct {
	globals []interface{}
	objects []reflect.Value // Writable memory: variables, and the elements of slices.
	numbers []uint64        // What has been observed.
	calls   int
}

type reader struct{ text string }

func (r *reader) next() uint64 {
	end := strings.IndexByte(r.text, ' ')
	n, _ := strconv.ParseUint(r.text[:end], 16, 64)
	r.text = r.text[end+1:]
	return n
}

func addressable(v reflect.Value) reflect.Value {
	variable := reflect.New(v.Type()).Elem()
	variable.Set(v)
	return variable
}

func address(v reflect.Value) unsafe.Pointer { return unsafe.Pointer(v.UnsafeAddr()) }

// Element or field i; the parts of a complex number are floats.
func part(v reflect.Value, i int) reflect.Value {
	switch v.Kind() {
	case reflect.Struct:
		return v.Field(i)
	case reflect.Complex64:
		return reflect.ValueOf((*[2]float32)(address(v))).Elem().Index(i)
	case reflect.Complex128:
		return reflect.ValueOf((*[2]float64)(address(v))).Elem().Index(i)
	}
	return v.Index(i)
}

// Makes `count` elements of writable memory.
func (m *machine) allocate(element reflect.Type, count int) reflect.Value {
	// The spare element keeps the end of one object apart from the start of the next.
	object := reflect.MakeSlice(reflect.SliceOf(element), count+1, count+1).Slice3(0, count, count)
	if count != 0 && element.Size() != 0 {
		m.objects = append(m.objects, object)
	}
	return object
}

// Reads a literal into v, which is zero.
func (m *machine) decode(r *reader, v reflect.Value) {
	n := r.next()
	if n == 0 {
		return
	}
	switch v.Kind() {
	case reflect.Ptr, reflect.UnsafePointer, reflect.Func:
		var target reflect.Value
		if n == 1 {
			target = m.allocate(v.Type().Elem(), 1).Index(0)
			m.decode(r, target)
		} else {
			target = reflect.ValueOf(m.globals[n-2]).Elem()
			for steps := r.next(); steps != 0; steps-- {
				target = part(target, int(r.next()))
			}
		}
		*(*unsafe.Pointer)(address(v)) = address(target)
	case reflect.String:
		text := make([]byte, n)
		for i := range text {
			text[i] = byte(r.next())
		}
		v.SetString(string(text))
	case reflect.Slice:
		n--
		v.Set(m.allocate(v.Type().Elem(), int(n)))
		fallthrough
	case reflect.Array, reflect.Struct, reflect.Complex64, reflect.Complex128:
		for i := 0; i < int(n); i++ {
			m.decode(r, part(v, i))
		}
	default:
		switch v.Type().Size() {
		case 1:
			*(*uint8)(address(v)) = uint8(n)
		case 2:
			*(*uint16)(address(v)) = uint16(n)
		case 4:
			*(*uint32)(address(v)) = uint32(n)
		default:
			*(*uint64)(address(v)) = n
		}
	}
}

// 0 for nil, the writable object's number and the offset in it, or 1 for anywhere else.
func (m *machine) locate(p unsafe.Pointer) uint64 {
	for i, object := range m.objects {
		if offset := uintptr(p) - object.Pointer(); offset < uintptr(object.Len())*object.Type().Elem().Size() {
			return uint64(i+1)<<32 | uint64(offset)
		}
	}
	return uint64(number(p != nil))
}

func (m *machine) observeText(text string) {
	m.numbers = append(m.numbers, uint64(len(text)))
	for i := 0; i < len(text); i++ {
		m.numbers = append(m.numbers, uint64(text[i]))
	}
}

func (m *machine) observeParts(v reflect.Value, count int) {
	for i := 0; i < count; i++ {
		m.observe(part(v, i))
	}
}

func (m *machine) observe(v reflect.Value) {
	switch v.Kind() {
	case reflect.Ptr, reflect.UnsafePointer, reflect.Func:
		m.numbers = append(m.numbers, m.locate(*(*unsafe.Pointer)(address(v))))
	case reflect.String:
		m.observeText(v.String())
	case reflect.Slice:
		place := uint64(number(!v.IsNil()))
		if v.Cap() != 0 {
			place = m.locate((*sliceHeader)(address(v)).data)
		}
		m.numbers = append(m.numbers, place, uint64(v.Len()), uint64(v.Cap()))
	case reflect.Array:
		m.observeParts(v, v.Len())
	case reflect.Struct:
		m.observeParts(v, v.NumField())
	case reflect.Complex64, reflect.Complex128:
		m.observeParts(v, 2)
	default:
		var n uint64
		switch v.Type().Size() {
		case 1:
			n = uint64(*(*uint8)(address(v)))
		case 2:
			n = uint64(*(*uint16)(address(v)))
		case 4:
			n = uint64(*(*uint32)(address(v)))
		default:
			n = *(*uint64)(address(v))
		}
		if (v.Kind() == reflect.Float32 || v.Kind() == reflect.Float64) && math.IsNaN(v.Float()) {
			n = math.MaxUint64
		}
		m.numbers = append(m.numbers, n)
	}
}

// Gives an external function a body, which observes its arguments and replies from its script.
func (m *machine) define(f function) {
	variable := reflect.ValueOf(f.value).Elem()
	signature := variable.Type()
	var replies [replyPeriod][]reflect.Value
	r := &reader{f.replies}
	for i := range replies {
		for j := 0; j < signature.NumOut(); j++ {
			replies[i] = append(replies[i], reflect.New(signature.Out(j)).Elem())
			m.decode(r, replies[i][j])
		}
	}
	variable.Set(reflect.MakeFunc(signature, func(arguments []reflect.Value) []reflect.Value {
		m.observeText(f.name)
		for _, argument := range arguments {
			m.observe(addressable(argument))
		}
		m.calls++
		return replies[(m.calls-1)%replyPeriod]
	}))
}

func (m *machine) reset(initial string) {
	m.objects, m.numbers, m.calls = m.objects[:0], m.numbers[:0], 0
	// The globals come first among the objects, so those of their initial values wait.
	var variables []reflect.Value
	r := &reader{initial}
	for _, global := range m.globals {
		v := reflect.ValueOf(global).Elem()
		v.Set(reflect.Zero(v.Type()))
		if r.next() != 0 && v.Type().Size() != 0 {
			object := reflect.NewAt(reflect.SliceOf(v.Type()), unsafe.Pointer(&sliceHeader{address(v), 1, 1}))
			variables = append(variables, object.Elem())
		}
		m.decode(r, v)
	}
	m.objects = append(variables, m.objects...)
}

// How the call ends, as text.
func (m *machine) call(f reflect.Value, arguments []reflect.Value) (ending string) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			ending = " panic(" + string(cause) + ")"
		case runtime.Error:
			ending = " " + strconv.Quote(cause.Error())
			if strings.Contains(ending, "nil pointer") {
				ending = " panic(nil)"
			}
		default:
			panic(cause)
		}
	}()
	results := f.Call(arguments)
	start := len(m.numbers)
	for _, result := range results {
		m.observe(addressable(result))
	}
	for _, n := range m.numbers[start:] {
		ending += " " + strconv.FormatUint(n, 16)
	}
	m.numbers = m.numbers[:start]
	return ending
}

func (m *machine) run(f function, r *reader) string {
	callee := reflect.ValueOf(f.value)
	arguments := make([]reflect.Value, callee.Type().NumIn())
	for i := range arguments {
		if alias := r.next(); alias != 0 {
			arguments[i] = arguments[alias-1]
		} else {
			arguments[i] = reflect.New(callee.Type().In(i)).Elem()
			m.decode(r, arguments[i])
		}
	}
	ending := m.call(callee, arguments)
	for _, object := range m.objects {
		m.observeParts(object, object.Len())
	}
	var checksum uint64
	for _, n := range m.numbers {
		checksum = (bits.RotateLeft64(checksum, 23) + n + 1) * 0x9e3779b97f4a7c15
	}
	return ending + " | " + strconv.FormatUint(checksum, 16)
}

func main() {
	// Exported code may hold an address as an integer, which a collection in mid-run would not see.
	debug.SetGCPercent(-1)
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for i, module := range modules {
		m := &machine{globals: module.globals}
		for _, f := range module.functions {
			if reflect.ValueOf(f.value).Kind() == reflect.Ptr {
				m.define(f)
			}
		}
		r := &reader{module.runs}
		for run := 0; r.text != ""; run++ {
			m.reset(module.initial)
			f := module.functions[r.next()]
			out.WriteString(f.name + " #" + strconv.Itoa(run) + ":" + m.run(f, r) + "\n")
		}
		if i%4096 == 4095 {
			runtime.GC()
		}
	}
}
