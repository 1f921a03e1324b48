// Makes the runs of exported functions, and gives a line for each.
package harness

import (
	"math"
	"reflect"
	"runtime"
	"strconv"
	"unsafe"
)

// The tables hold literals as strings of hexadecimal numbers.

type Function struct {
	Name    string
	Value   interface{} // The function; for an external one, the address of the variable that stands for it.
	Replies string      // Of an external one: a period, and that many lists of results.
}

type Module struct {
	Functions []Function
	Globals   []interface{} // Their addresses.
	Initial   string        // For each global: whether it is writable, and its value.
	Runs      string        // For each run: its function, then each argument as 0 and a value, or 1 + an earlier one.
}

// Writable memory: a variable, or a slice for its elements.
type object struct {
	value reflect.Value
	size  uintptr
}

// The state of one run.
type machine struct {
	globals []interface{}
	objects []object
	numbers []uint64 // What has been observed.
	calls   int
}

type reader struct{ text string }

func (r *reader) next() (n uint64) {
	end := 0
	for ; r.text[end] != ' '; end++ {
		n = n<<4 | uint64(r.text[end]&15+r.text[end]>>6*9)
	}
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
	slice := reflect.MakeSlice(reflect.SliceOf(element), count+1, count+1).Slice3(0, count, count)
	if count != 0 && element.Size() != 0 {
		m.objects = append(m.objects, object{slice, uintptr(count) * element.Size()})
	}
	return slice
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
	if p == nil {
		return 0
	}
	for i, object := range m.objects {
		first := object.value
		if !first.CanAddr() {
			first = first.Index(0)
		}
		if offset := uintptr(p) - first.UnsafeAddr(); offset < object.size {
			return uint64(i+1)<<32 | uint64(offset)
		}
	}
	return 1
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
		place := m.locate(*(*unsafe.Pointer)(address(v)))
		if v.Cap() == 0 && place != 0 {
			place = 1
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
func (m *machine) define(f Function) {
	variable := reflect.ValueOf(f.Value).Elem()
	signature := variable.Type()
	r := &reader{f.Replies}
	replies := make([][]reflect.Value, r.next())
	for i := range replies {
		for j := 0; j < signature.NumOut(); j++ {
			replies[i] = append(replies[i], reflect.New(signature.Out(j)).Elem())
			m.decode(r, replies[i][j])
		}
	}
	variable.Set(reflect.MakeFunc(signature, func(arguments []reflect.Value) []reflect.Value {
		m.observeText(f.Name)
		for _, argument := range arguments {
			m.observe(addressable(argument))
		}
		m.calls++
		return replies[(m.calls-1)%len(replies)]
	}))
}

func (m *machine) reset(initial string) {
	m.objects, m.numbers, m.calls = m.objects[:0], m.numbers[:0], 0
	// The globals come first among the objects, so those of their initial values wait.
	var variables []object
	r := &reader{initial}
	for _, global := range m.globals {
		v := reflect.ValueOf(global).Elem()
		v.Set(reflect.Zero(v.Type()))
		if r.next() != 0 && v.Type().Size() != 0 {
			variables = append(variables, object{v, v.Type().Size()})
		}
		m.decode(r, v)
	}
	m.objects = append(variables, m.objects...)
}

// Of the panics that exported code leaves to Go's own checks.
func kindOf(message string) string {
	for start, kind := range map[string]string{"runtime error: invalid memory": "nil", "runtime error: index": "index"} {
		if len(message) >= len(start) && message[:len(start)] == start {
			return kind
		}
	}
	return strconv.Quote(message)
}

// How the call ends, as text.
func (m *machine) call(f reflect.Value, arguments []reflect.Value) (ending string) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case string:
			ending = " panic(" + cause + ")"
		case runtime.Error:
			ending = " panic(" + kindOf(cause.Error()) + ")"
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

func (m *machine) run(f Function, r *reader) string {
	callee := reflect.ValueOf(f.Value)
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
		if object.value.CanAddr() {
			m.observe(object.value)
		} else {
			m.observeParts(object.value, object.value.Len())
		}
	}
	var checksum uint64
	for _, n := range m.numbers {
		checksum = ((checksum<<23 | checksum>>41) + n + 1) * 0x9e3779b97f4a7c15
	}
	return ending + " | " + strconv.FormatUint(checksum, 16)
}

func (module *Module) Run(write func(line string)) {
	m := &machine{globals: module.Globals}
	for _, f := range module.Functions {
		if reflect.ValueOf(f.Value).Kind() == reflect.Ptr {
			m.define(f)
		}
	}
	r := &reader{module.Runs}
	for run := 0; r.text != ""; run++ {
		m.reset(module.Initial)
		f := module.Functions[r.next()]
		write(f.Name + " #" + strconv.Itoa(run) + ":" + m.run(f, r))
	}
}
