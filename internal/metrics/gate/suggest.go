package gate

import (
	"slices"
	"strings"

	"parascope/internal/metrics"
)

// nearestKey finds the key that a word is a slip for, or else one that it is a part of or starts with.
func nearestKey(word string) (metrics.Key, bool) {
	nearest := slices.MinFunc(metrics.All().Keys(), func(a, b metrics.Key) int {
		return editDistance(word, string(a)) - editDistance(word, string(b))
	})
	if editDistance(word, string(nearest)) <= (len(nearest)+3)/4 {
		return nearest, true
	}
	for _, key := range metrics.All().Keys() {
		if len(word) >= 3 && strings.Contains(string(key), word) || strings.Contains(word, string(key)) {
			return key, true
		}
	}
	return "", false
}

// editDistance counts the bytes to insert, delete or replace to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
