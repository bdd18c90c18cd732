package server

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

// Command repeats the run on the command line, from the dataset as the page offers it for download.
func (p runPage) Command() string {
	version := p.Run.Version
	words := []string{"dashboard", "eval", "--model"}
	switch {
	case version.Runner == runs.RunnerBagOfWords:
		words = append(words, runs.BagOfWordsID)
	case version.Runner == runs.RunnerExternal:
		words = append(words, "scores:SCORES_FILE")
	case strings.HasPrefix(version.Source, "hf:"):
		words = append(words, version.Source)
	default:
		words = append(words, "MODEL_FOLDER")
	}
	flag := func(name, value string, needed bool) {
		if needed {
			words = append(words, name, value)
		}
	}
	flag("--data", downloadName(p.Run.Dataset.Name, export.JSONLines), true)
	flag("--threshold", formatNumber(p.Threshold), p.Threshold != metrics.DefaultThreshold)
	flag("--strangers", strconv.Itoa(p.Run.Strangers), p.Run.Strangers != 0)
	flag("--device", p.Run.Scoring.Device, version.Runner == runs.RunnerFiles)
	flag("--precision", p.Run.Precision, p.Run.Reduced() != "")
	opts := version.Options
	flag("--kind", string(opts.Kind), opts.Kind != "")
	flag("--positive-label", opts.PositiveLabel, opts.PositiveLabel != "")
	flag("--max-length", strconv.Itoa(opts.MaxLength), opts.MaxLength != 0)
	if opts.ScoreRange != nil {
		flag("--score-range", fmt.Sprintf("%g,%g", opts.ScoreRange[0], opts.ScoreRange[1]), true)
	}
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
