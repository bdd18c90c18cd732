// Package data holds the sample files that are built into the program.
package data

import _ "embed" // for go:embed

// Sample is sample.tsv: English pairs written and labelled by a language model.
//
//go:embed sample.tsv
var Sample []byte

// The name and family under which Sample is stored as a dataset.
const (
	SampleName   = "Sample (model-labelled)"
	SampleFamily = "Sample"
)
