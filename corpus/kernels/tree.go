package main

type Node struct {
	left, right *Node
	key, count  int32
}

// tally counts the keys in a search tree whose nodes come from pool, and gives the tree's height.
func tally(pool []Node, keys []int32) int {
	var root *Node
	used := 0
	for _, key := range keys {
		var parent *Node
		node := root
		for node != nil && node.key != key {
			parent = node
			if key < node.key {
				node = node.left
			} else {
				node = node.right
			}
		}
		if node == nil {
			node = &pool[used]
			used++
			node.left, node.right, node.key, node.count = nil, nil, key, 0
			if parent == nil {
				root = node
			} else if key < parent.key {
				parent.left = node
			} else {
				parent.right = node
			}
		}
		node.count++
	}
	return height(root)
}

func height(node *Node) int {
	if node == nil {
		return 0
	}
	left, right := height(node.left), height(node.right)
	if right > left {
		left = right
	}
	return left + 1
}
