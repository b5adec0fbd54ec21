package lang

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name is most likely a misspelling of, or "" if none is near.
// Of equally near candidates it takes the first in the alphabet.
func Nearest(name string, candidates []string) string {
	lower := []rune(strings.ToLower(name))
	if len(lower) > 100 { // the cost of a distance grows with the square of the length
		return ""
	}
	// One slip is allowed for every three letters, so x is not taken for y.
	best, fewest := "", min(len(lower)/3, 3)
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if candidate == name || max(len(other)-len(lower), len(lower)-len(other)) > fewest {
			continue
		}
		if n := slips(lower, other); n < fewest || n == fewest && (best == "" || candidate < best) {
			best, fewest = candidate, n
		}
	}
	return best
}

// IsSlip reports whether two names are so close that one is more likely a slip than another word.
func IsSlip(a, b string) bool {
	const lettersPerSlip = 12
	x, y := []rune(strings.ToLower(a)), []rune(strings.ToLower(b))
	return slips(x, y) <= 1+len(x)/lettersPerSlip
}

// slips is the edit distance, except that a letter out of place counts once and not twice.
func slips(a, b []rune) int {
	n := levenshtein.ComputeDistance(string(a), string(b))
	if n == 2 && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))) {
		return 1
	}
	return n
}
