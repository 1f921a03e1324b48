// For the rules that join narrow loads and stores.

func contract.sequentialAddresses(x *Value, truth bool) bool

// The tree's own has four cases for each pair of addresses, and a rule may have seven pairs.
func sequentialAddresses(x, y *Value, n int64) bool {
	if config.PtrSize == 4 {
		return contract.sequentialAddresses(x, uint32(valueOf(y)) == uint32(valueOf(x))+uint32(n))
	}
	return contract.sequentialAddresses(x, valueOf(y) == valueOf(x)+uint64(n))
}
