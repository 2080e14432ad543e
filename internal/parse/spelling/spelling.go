// Package spelling finds the name that a mistyped word was meant to be.
package spelling

import "slices"

// longestCompared bounds the work that a long word can cause.
const longestCompared = 64

// Nearest returns the name that differs least from a word, and whether the two
// are alike: at most one slip for every three letters. There must be a name.
func Nearest(names []string, word string) (name string, alike bool) {
	compared := word[:min(len(word), longestCompared)]
	name = slices.MinFunc(names, func(a, b string) int { return slips(compared, a) - slips(compared, b) })
	return name, compared == word && slips(word, name) <= len(word)/3
}

// slips counts the bytes to insert, delete, replace or swap with a neighbour to turn a into b.
func slips(a, b string) int {
	count := make([][]int, len(a)+1) // count[i][j] is for a[:i] and b[:j]
	for i := range count {
		count[i] = make([]int, len(b)+1)
		for j := range count[i] {
			switch {
			case i == 0 || j == 0:
				count[i][j] = i + j
			case a[i-1] == b[j-1]:
				count[i][j] = count[i-1][j-1]
			default:
				count[i][j] = 1 + min(count[i-1][j], count[i][j-1], count[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					count[i][j] = min(count[i][j], 1+count[i-2][j-2])
				}
			}
		}
	}
	return count[len(a)][len(b)]
}
