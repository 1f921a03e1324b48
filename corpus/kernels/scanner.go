package main

type Counts struct {
	lines, words, numbers, strings, comments, marks int32
}

// scan counts the tokens of a C-like text by kind, and gives the length of the longest word.
func scan(text string, counts *Counts) int {
	longest := 0
	for i := 0; i < len(text); {
		start := i
		c := text[i]
		i++
		switch {
		case c == ' ' || c == '\t':
		case c == '\n':
			counts.lines++
		case 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_':
			for ; i < len(text); i++ {
				c = text[i]
				if !('a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_') {
					break
				}
			}
			if i-start > longest {
				longest = i - start
			}
			counts.words++
		case '0' <= c && c <= '9':
			for i < len(text) && '0' <= text[i] && text[i] <= '9' {
				i++
			}
			counts.numbers++
		case c == '"':
			for i < len(text) && text[i] != '"' && text[i] != '\n' {
				if text[i] == '\\' {
					i++
				}
				i++
			}
			i++
			counts.strings++
		case c == '/' && i < len(text) && text[i] == '/':
			for i < len(text) && text[i] != '\n' {
				i++
			}
			counts.comments++
		default:
			counts.marks++
		}
	}
	return longest
}
