package main

// quicksort sorts a, and leaves short runs to an insertion sort.
func quicksort(a []int32) {
	for len(a) > 8 {
		pivot := a[len(a)/2]
		i, j := 0, len(a)-1
		for i <= j {
			for a[i] < pivot {
				i++
			}
			for a[j] > pivot {
				j--
			}
			if i <= j {
				a[i], a[j] = a[j], a[i]
				i++
				j--
			}
		}
		quicksort(a[:j+1])
		a = a[i:]
	}
	for i := 1; i < len(a); i++ {
		for j := i; j > 0 && a[j] < a[j-1]; j-- {
			a[j], a[j-1] = a[j-1], a[j]
		}
	}
}

// rank sorts a, and gives its element number k.
func rank(a []int32, k int) int32 {
	quicksort(a)
	return a[k]
}
