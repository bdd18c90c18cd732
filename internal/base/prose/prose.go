// Package prose counts, lists and shortens things for the sentences that the program writes.
package prose

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Dash stands for an undefined figure.
const Dash = "–"

// Count groups a number's digits by thousands.
func Count(n int) string { return humanize.Comma(int64(n)) }

// Plural counts a regular noun: "1 pair", "1,725 pairs".
func Plural(n int, noun string) string { return Counted(n, noun, noun+"s") }

// Counted is Plural for words that change in another way: "1 query", "2 rows repeat".
func Counted(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return Count(n) + " " + plural
}

// And lists items as a sentence would: "a, b and c".
func And(items []string) string { return join(items, " and ") }

// Or lists choices: "a, b or c".
func Or(items []string) string { return join(items, " or ") }

func join(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + conjunction + items[last]
}

// First lists at most so many items, and counts the rest: "a, b, and 7 more".
func First[Item any](items []Item, most int, show func(Item) string) string {
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, show(item))
	}
	if len(items) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(shown, ", ")
}

// Quoted puts each item in quotation marks, as %q does.
func Quoted(items []string) []string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return quoted
}
