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

// SampleStudy is sample_study.csv: a simulated crowd study, whose sentences and judgments are a language model's.
//
//go:embed sample_study.csv
var SampleStudy []byte

// The name and notes under which SampleStudy is stored.
const (
	SampleStudyName  = "Sample study"
	SampleStudyNotes = "Simulated. A language model wrote the paraphrases to show what each task design tends to give, " +
		"and the judgments are " +
		"model-labelled. The workers, times and pay are made up. It shows how a study reads, " +
		"and is no evidence about real crowds."
)
