package review

import (
	"cmp"
	"context"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"slices"

	"gorm.io/gorm/clause"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// Reviewer returns who is answering: the account or, on a server without accounts, whoever they say they are.
func Reviewer(ctx context.Context, given string) (string, error) {
	return runs.CleanName("reviewer's name", cmp.Or(auth.Actor(ctx), given))
}

// Desk is what one reviewer has before them.
type Desk struct {
	Next     []Pair `json:"next"`
	Pairs    int    `json:"pairs"`
	Answered int    `json:"answered" doc:"By anybody"`
	Own      int    `json:"own"`
	// Last is the reviewer's latest answer, with what was hidden until it came.
	Last *Revealed `json:"last,omitempty"`
}

// Revealed is an item that a reviewer has answered.
type Revealed struct {
	Item
	Answer Label `json:"answer"`
}

// Desk offers the pairs that nobody has answered or, for second opinions, all that this reviewer has not.
// Each reviewer goes through them in an order of their own, so people at work at once seldom get the same pair, and
// nothing needs a lock. Where they do, both answers count.
func (s *Service) Desk(ctx context.Context, review *Review, reviewer string, second bool, limit int) (*Desk, error) {
	items, answers, err := s.load(ctx, review)
	if err != nil {
		return nil, err
	}
	desk, counts, own := &Desk{Next: []Pair{}, Pairs: len(items)}, map[int]int{}, map[int]bool{}
	for _, answer := range answers {
		if counts[answer.Number]++; answer.Reviewer == reviewer {
			own[answer.Number], desk.Last = true, &Revealed{items[answer.Number-1], answer.Answer}
		}
	}
	desk.Answered, desk.Own = len(counts), len(own)
	seed := fnv.New64a()
	_, _ = io.WriteString(seed, reviewer)
	for _, at := range rand.New(rand.NewPCG(seed.Sum64(), 0)).Perm(len(items)) {
		if number := at + 1; !own[number] && (second || counts[number] == 0) {
			desk.Next = append(desk.Next, items[at].Pair)
		}
	}
	slices.SortStableFunc(desk.Next, func(a, b Pair) int { return min(counts[a.Number], 2) - min(counts[b.Number], 2) })
	desk.Next = desk.Next[:min(len(desk.Next), limit)]
	return desk, nil
}

// Answer stores a reviewer's answer, in place of any earlier one of theirs.
func (s *Service) Answer(
	ctx context.Context, review *Review, reviewer string, number int, answer Label,
) (*Revealed, error) {
	if !slices.Contains([]Label{Paraphrase, NotParaphrase, Unsure, Removed}, answer) {
		return nil, fault.Invalid.Errorf("%.40q is no answer: choose paraphrase, non-paraphrase, unsure or removed", answer)
	}
	revealed := &Revealed{Answer: answer}
	return revealed, s.Catalog.Change(ctx, func(tx runs.Tx) error {
		item, err := findItem(tx, review, number)
		if err != nil {
			return err
		}
		revealed.Item = *item
		return tx.Clauses(clause.OnConflict{
			Columns:   []clause.Column{{Name: "review_id"}, {Name: "number"}, {Name: "reviewer"}},
			DoUpdates: clause.AssignmentColumns([]string{"answer", "created_at"}),
		}).Create(&Answer{review.ID, number, reviewer, answer, store.Now()}).Error
	})
}

// Undo takes a reviewer's answer back.
func (s *Service) Undo(ctx context.Context, review *Review, reviewer string, number int) error {
	return s.Catalog.Change(ctx, func(tx runs.Tx) error {
		return tx.Delete(&Answer{}, "review_id = ? AND number = ? AND reviewer = ?", review.ID, number, reviewer).Error
	})
}

func findItem(tx runs.Tx, review *Review, number int) (*Item, error) {
	return store.Take[Item](tx.Where("review_id = ? AND number = ?", review.ID, number),
		fault.NotFound.Errorf("this review has no pair %d", number))
}
