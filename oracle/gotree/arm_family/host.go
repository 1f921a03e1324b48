// For the conventions in assumed.txt.

// Whether each of the first `count` arguments has a type of at least `size` bytes.
func operandsHave(v *Value, count int, size int64) bool {
	has := func(i int) bool { return i >= count || i >= len(v.Args) || v.Args[i].Type.Size() >= size }
	return has(0) && has(1) && has(2)
}
