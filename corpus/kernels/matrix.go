package main

// multiply sets c to the product of the n by n matrices a and b, and gives its trace.
func multiply(c, a, b []float64, n int) float64 {
	trace := 0.0
	for i := 0; i < n; i++ {
		for j := 0; j < n; j++ {
			sum := 0.0
			for k := 0; k < n; k++ {
				sum += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
		trace += c[i*n+i]
	}
	return trace
}
