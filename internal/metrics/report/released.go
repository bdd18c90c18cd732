package report

// These are kept for programs written against an earlier release.

import (
	"io"

	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
	"parascope/internal/model/provenance"
)

// WriteScores is WriteScoresIn for fp32.
func WriteScores(w io.Writer, format export.Format, data *dataset.Dataset, scores metrics.Scores) error {
	return WriteScoresIn(w, format, data, scores, provenance.PrecisionFP32)
}

// WriteCandidates is WriteCandidatesIn for fp32.
func WriteCandidates(w io.Writer, format export.Format, data *dataset.Dataset, scores metrics.Scores) error {
	return WriteCandidatesIn(w, format, data, scores, provenance.PrecisionFP32)
}
