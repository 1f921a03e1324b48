package main

// distance is the edit distance of a and b. It needs len(b)+1 elements of row.
func distance(a, b string, row []int) int {
	row = row[:len(b)+1]
	for j := range row {
		row[j] = j
	}
	for i := 0; i < len(a); i++ {
		diagonal := row[0]
		row[0] = i + 1
		for j := 1; j < len(row); j++ {
			best := diagonal
			if a[i] != b[j-1] {
				best++
			}
			diagonal = row[j]
			if diagonal+1 < best {
				best = diagonal + 1
			}
			if row[j-1]+1 < best {
				best = row[j-1] + 1
			}
			row[j] = best
		}
	}
	return row[len(b)]
}
