package studies

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/importer"
	"parascope/internal/crowd/studydata"
	"parascope/internal/crowdstats"
)

type skippedRow struct {
	StudyID  string
	Position int
	importer.Skip
}

// Import stores what was read from files as a study. Of the details it takes the name, notes, baseline
// and simulated mark.
func (c *Catalog) Import(ctx context.Context, details Study, read *importer.Result) (*Study, error) {
	details.Origin, details.Source, details.Remarks = Imported, read.Source(), read.Remarks
	details.Simulated = details.Simulated || read.Study.Simulated
	details.Baseline = cmp.Or(details.Baseline, crowdstats.DefaultBaseline(read.Study.Conditions))
	if _, err := placeOf(read.Study.Conditions, details.Baseline); err != nil {
		return nil, err
	}
	return c.Create(ctx, details, func(tx Tx) error {
		if err := tx.Fill(read.Study); err != nil {
			return err
		}
		return tx.addSkipped(0, read.Skipped)
	})
}

func (tx Tx) addSkipped(from int, skipped []importer.Skip) error {
	rows := make([]skippedRow, len(skipped))
	for i, skip := range skipped {
		rows[i] = skippedRow{tx.StudyID, from + i, skip}
	}
	return tx.insert("study_skipped_rows", rows)
}

// AddJudgments stores what importer.ReadJudgments has read for a study.
func (c *Catalog) AddJudgments(ctx context.Context, id string, read *importer.Result) error {
	return c.Change(ctx, id, func(tx Tx) error {
		study, err := tx.Study()
		if err != nil {
			return err
		}
		if err := checkNotAdded(study, read); err != nil {
			return err
		}
		for _, judged := range read.Judged {
			if err := tx.saveJudged(judged, &read.Study.Paraphrases[judged.Index]); err != nil {
				return err
			}
		}
		study.Source = strings.TrimPrefix(study.Source+", "+read.Source(), ", ")
		study.Remarks, study.Simulated = append(study.Remarks, read.Remarks...), study.Simulated || read.Study.Simulated
		if err := tx.DB.Select("source", "remarks", "simulated").Updates(study).Error; err != nil {
			return err
		}
		return tx.addSkipped(study.Skipped, read.Skipped)
	})
}

// checkNotAdded keeps the votes of judges without names from counting twice. A named judge's replace themselves.
func checkNotAdded(study *Study, read *importer.Result) error {
	anonymous := slices.ContainsFunc(read.Judged, func(judged importer.Judged) bool {
		return slices.ContainsFunc(judged.Ratings, func(rating studydata.Rating) bool { return rating.Judge == "" })
	})
	for _, file := range read.Files {
		if anonymous && strings.Contains(", "+study.Source+", ", ", "+file.Name+", ") {
			return fault.Conflict.Errorf("%s is part of the study already, and its judges have no names, "+
				"so they would count twice: rename it if it is another file", file.Name)
		}
	}
	return nil
}

// saveJudged takes the verdicts that a file leaves open from merged, the paraphrase with its old and new judgments.
func (tx Tx) saveJudged(judged importer.Judged, merged *studydata.Paraphrase) error {
	for _, rating := range judged.Ratings {
		if rating.Judge != "" {
			rating = merged.Ratings[slices.IndexFunc(merged.Ratings, func(other studydata.Rating) bool {
				return other.Judge == rating.Judge
			})]
		}
		if err := tx.SaveRating(merged.Number, rating); err != nil {
			return err
		}
	}
	if judged.Consensus == (studydata.Judgment{}) {
		return nil
	}
	return tx.SetConsensus(merged.Number, merged.Consensus)
}

// Skipped returns a stretch of the rows that a study's files had and it has not, in the order of the files.
func (c *Catalog) Skipped(ctx context.Context, id string, offset, limit int) ([]importer.Skip, error) {
	skipped := []importer.Skip{}
	err := c.Reader(ctx).Table("study_skipped_rows").Where("study_id = ?", id).Order("position").Offset(offset).
		Limit(limit).Find(&skipped).Error
	return skipped, err
}
