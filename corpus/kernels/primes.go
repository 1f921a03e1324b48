package main

// sieve sums, over the primes p below len(composite), the value of p to the power of p modulo m.
func sieve(composite []bool, m uint32) uint64 {
	for i := range composite {
		composite[i] = i < 2
	}
	for i := 2; i*i < len(composite); i++ {
		if !composite[i] {
			for j := i * i; j < len(composite); j += i {
				composite[j] = true
			}
		}
	}
	var sum uint64
	for p, skip := range composite {
		if skip {
			continue
		}
		power, base := uint64(1), uint64(p)
		for e := p; e > 0; e >>= 1 {
			if e&1 != 0 {
				power = power * base % uint64(m)
			}
			base = base * base % uint64(m)
		}
		sum += power
	}
	return sum
}
