package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"parascope/internal/crowd/studydata"
	"parascope/internal/dataset/tabular"
)

// Judged is what files of judgments add to one paraphrase.
type Judged struct {
	Index     int                // in the study's Paraphrases
	Consensus studydata.Judgment // Unjudged where they record none
	Ratings   []studydata.Rating
}

// judgedParaphrases returns the sentences of a file of judgments, each as often as one row shows it.
func (s *sheet) judgedParaphrases() (paraphrases []entry) {
	type key struct{ condition, worker, original, text string }
	made, inRecord, record := map[key]int{}, map[key]int{}, -1
	for _, e := range s.entries {
		if e.record != record {
			clear(inRecord)
			record = e.record
		}
		k := key{e.Condition, e.Worker, e.Original, e.Text}
		if inRecord[k]++; inRecord[k] > made[k] && e.Original != "" {
			made[k]++
			e.Consensus, e.Ratings, e.Submission, e.Depth = studydata.Judgment{}, nil, "", unknownDepth
			paraphrases = append(paraphrases, e)
		}
	}
	return paraphrases
}

// sitting is all that one judge said of one sentence, which several workers may have written.
type sitting struct {
	twins   []int
	entries []*entry
}

func (s *sheet) sittings(f finder) (sittings []*sitting) {
	type key struct {
		judge                string
		record, first, twins int
	}
	found := map[key]*sitting{}
	for i := range s.entries {
		e := &s.entries[i]
		match := f.find(e, cmp.Or(e.Condition, s.Condition))
		twins := match.twins
		if twins == nil {
			s.lose(e.line, match.reason)
			continue
		}
		k := key{judge: e.judge, first: twins[0], twins: len(twins)}
		if e.judge == "" && (s.has(Judge) || s.isFrom(mechanicalTurk)) {
			k.record = e.record // each row may be another judge's
		}
		if found[k] == nil {
			found[k] = &sitting{twins: twins}
			sittings = append(sittings, found[k])
		}
		found[k].entries = append(found[k].entries, e)
	}
	return sittings
}

// judgments gathers what the files say of each paraphrase, by its index.
type judgments map[int]*Judged

func (j judgments) give(at int, consensus studydata.Judgment, ratings ...studydata.Rating) (rated int) {
	j[at] = cmp.Or(j[at], &Judged{Index: at})
	j[at].Consensus, j[at].Ratings = consensus.Or(j[at].Consensus), withRatings(j[at].Ratings, ratings)
	return len(j[at].Ratings)
}

func (j judgments) add(s *sheet, f finder) error {
	sittings := s.sittings(f)
	// More verdicts than paraphrases, from judges without names, are votes and no consensus.
	areVotes := slices.ContainsFunc(sittings, func(st *sitting) bool {
		return len(st.entries) > len(st.twins) && st.entries[0].Ratings == nil
	})
	for _, st := range sittings {
		for len(st.entries) > len(st.twins) && !areVotes {
			s.skip(st.entries[0].line, "is replaced by the same judge's verdict on line %d", st.entries[len(st.entries)-1].line)
			st.entries = st.entries[1:]
		}
		for place, at := range st.twins {
			var rated int
			if areVotes {
				for _, e := range st.entries {
					rated = j.give(at, studydata.Judgment{}, studydata.Rating{Judgment: e.Decided()})
				}
			} else { // judged once, a sentence has that verdict wherever it was written
				e := st.entries[min(place, len(st.entries)-1)]
				rated = j.give(at, e.Consensus, e.Ratings...)
			}
			if rated > maxRatings {
				return fmt.Errorf("%s: the sentence of line %d is %w of %d ratings",
					s.Name, st.entries[0].line, tabular.ErrTooLarge, maxRatings)
			}
		}
	}
	return nil
}

// judge adds the sheets' judgments to the study.
func (im *job) judge(sheets []*sheet) error {
	f, judged := newFinder(im.Study.Paraphrases), judgments{}
	for _, s := range sheets {
		if err := judged.add(s, f); err != nil {
			return err
		}
	}
	if len(judged) == 0 {
		return nothingRead(sheets[0], "judgment of these paraphrases")
	}
	for _, at := range slices.Sorted(maps.Keys(judged)) {
		p, added := &f.paraphrases[at], judged[at]
		p.Consensus, p.Ratings = added.Consensus.Or(p.Consensus), withRatings(slices.Clone(p.Ratings), added.Ratings)
		im.Judged = append(im.Judged, *added)
	}
	return nil
}

// withRatings adds ratings. A named judge's verdicts take the place of that judge's earlier ones.
func withRatings(ratings, added []studydata.Rating) []studydata.Rating {
	for _, rating := range added {
		if at := slices.IndexFunc(ratings, func(r studydata.Rating) bool { return r.Judge == rating.Judge }); at >= 0 &&
			rating.Judge != "" {
			ratings[at].Judgment = rating.Or(ratings[at].Judgment)
		} else {
			ratings = append(ratings, rating)
		}
	}
	return ratings
}
