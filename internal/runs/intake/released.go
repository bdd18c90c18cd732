package intake

import "parascope/internal/dataset/tabular"

// Stem is tabular.Stem, kept for programs written against an earlier release.
func Stem(name string) string { return tabular.Stem(name) }
