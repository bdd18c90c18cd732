package judging

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/store/storetest"
)

var (
	good   = studydata.Judgment{Correct: studydata.Yes, Grammatical: studydata.Yes}
	wrong  = studydata.Judgment{Correct: studydata.No, Grammatical: studydata.Yes}
	broken = studydata.Judgment{Correct: studydata.No, Grammatical: studydata.No}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type bench struct {
	*Panel
	t     *testing.T
	study string
}

func numbered(n int) (rows []studydata.Paraphrase) {
	for i := range n {
		rows = append(rows, studydata.Paraphrase{
			Condition: "Plain", Original: "Is it open?", Prompt: "A link of the chain", Text: fmt.Sprint(i + 1),
		})
	}
	return rows
}

func setup(t *testing.T, rows []studydata.Paraphrase) *bench {
	s := storetest.Open(t)
	b := &bench{Panel: New(studies.NewCatalog(s)), t: t}
	b.study = b.addStudy("Pilot", rows)
	return b
}

func (b *bench) addStudy(name string, rows []studydata.Paraphrase) string {
	return must(b.studies.Create(b.t.Context(), studies.Study{Name: name, Origin: studies.Imported},
		func(tx studies.Tx) error {
			return tx.Fill(&studydata.Study{Conditions: []studydata.Condition{{Name: "Plain"}}, Paraphrases: rows})
		})).ID
}

// want takes fault.Internal for no error at all.
func (b *bench) want(kind fault.Kind, err error) {
	b.t.Helper()
	if fault.KindOf(err) != kind || (kind == fault.Internal && err != nil) {
		b.t.Fatalf("got %v, want a fault of kind %d", err, kind)
	}
}

func (b *bench) ok(err error) { b.t.Helper(); b.want(fault.Internal, err) }

func (b *bench) invite(name string) *Judge {
	judge, _, err := b.Invite(b.t.Context(), b.study, name)
	b.ok(err)
	return judge
}

func (b *bench) desk(judge *Judge) *Desk { return must(b.Desk(b.t.Context(), judge, 1000)) }

// rateAll calls everything good but for the exceptions, and returns the handles by text.
func (b *bench) rateAll(judge *Judge, exceptions map[string]studydata.Judgment) map[string]string {
	handles := map[string]string{}
	for _, item := range b.desk(judge).Next {
		rating, ok := exceptions[item.Text]
		if !ok {
			rating = good
		}
		b.ok(b.Rate(b.t.Context(), judge, item.Handle, rating))
		handles[item.Text] = item.Handle
	}
	return handles
}

func (b *bench) rows() []studydata.Paraphrase {
	return must(b.studies.Load(b.t.Context(), b.study)).Paraphrases
}

func (b *bench) queue() map[string]Dispute {
	byText := map[string]Dispute{}
	for _, dispute := range must(b.Queue(b.t.Context(), b.study, "", 1000)).Disputes {
		byText[dispute.Text] = dispute
	}
	return byText
}

func TestConsensusLeavesTheFirstRatingsAlone(t *testing.T) {
	b, ctx := setup(t, numbered(4)), t.Context()
	ann, bo := b.invite("Ann"), b.invite("Bo")
	item := b.rateAll(ann, map[string]studydata.Judgment{"1": wrong, "2": broken, "3": wrong})
	b.rateAll(bo, map[string]studydata.Judgment{"3": wrong})

	queue := b.queue()
	if one, two := queue["1"], queue["2"]; len(queue) != 2 || one.Correct != (Votes{Yes: 1, No: 1, Disputed: true}) ||
		one.Grammatical != (Votes{Yes: 2}) || !two.Grammatical.Disputed {
		t.Fatalf("the queue is %+v", queue)
	}
	b.want(fault.Conflict, b.Rate(ctx, bo, item["1"], wrong))
	b.want(fault.Conflict, b.Unrate(ctx, ann, item["2"]))
	b.want(fault.Invalid, b.Settle(ctx, b.study, item["2"], "Ann", studydata.Judgment{Correct: studydata.No}))
	b.want(fault.Conflict, b.Settle(ctx, b.study, item["3"], "Ann", good))
	for range 2 {
		b.ok(b.Settle(ctx, b.study, item["1"], "Ann", studydata.Judgment{Correct: studydata.No}))
	}
	b.want(fault.Conflict, b.Settle(ctx, b.study, item["1"], "Bo", good))

	first := b.rows()[0]
	if want := []studydata.Rating{
		{Judge: "Ann", Judgment: wrong}, {Judge: "Bo", Judgment: good},
	}; first.Decided() != wrong ||
		!slices.Equal(first.Ratings, want) {
		t.Errorf("after the consensus: %+v", first)
	}
	if p := must(b.Progress(ctx, b.study)); p.Disputes != 1 || p.Settled != 1 || p.RatedTwice != 4 || p.Imported != 0 ||
		p.Judges[1].Rated != 4 || p.Active() != 2 {
		t.Errorf("progress: %+v", p)
	}
	b.want(fault.Conflict, b.Reopen(ctx, b.study, item["1"], &bo.Name))
	b.ok(b.Reopen(ctx, b.study, item["1"], &ann.Name))
	if b.rows()[0].Decided().Correct != studydata.Unjudged || len(b.queue()) != 2 {
		t.Errorf("after reopening: %+v", b.rows()[0])
	}
	b.want(fault.Conflict, b.Rate(ctx, bo, item["1"], wrong))
}

func TestRatingTwiceCountsOnceAndUndoGoesBackInOrder(t *testing.T) {
	b, ctx := setup(t, numbered(5)), t.Context()
	ann := b.invite("Ann")
	items := b.desk(ann).Next
	for _, item := range []Item{items[0], items[1], items[0]} {
		b.ok(b.Rate(ctx, ann, item.Handle, wrong))
	}
	b.want(fault.Invalid, b.Rate(ctx, ann, items[2].Handle, studydata.Judgment{Correct: studydata.Yes}))
	for rated := 2; rated > 0; rated-- {
		desk := b.desk(ann)
		if desk.Rated != rated || desk.Total != 5 || *desk.Last != (Judged{items[rated-1], wrong}) ||
			desk.Next[0] != items[rated] {
			t.Fatalf("with %d rated: %+v", rated, desk)
		}
		b.ok(b.Unrate(ctx, ann, desk.Last.Handle))
		b.ok(b.Unrate(ctx, ann, desk.Last.Handle))
	}
	if slices.ContainsFunc(b.rows(), func(p studydata.Paraphrase) bool { return len(p.Ratings) > 0 }) ||
		b.desk(ann).Last != nil {
		t.Errorf("ratings are left: %+v", b.rows())
	}
}

func TestEachJudgeHasAnOrderOfTheirOwnAndSeesTheOriginal(t *testing.T) {
	rows := numbered(60)
	for i := range rows {
		rows[i].Original = fmt.Sprint("original ", i%3)
	}
	b := setup(t, rows)
	ann, bo := b.invite("Ann"), b.invite("Bo")
	order := b.desk(bo).Next
	originals := slices.CompactFunc(slices.Clone(order), func(a, b Item) bool { return a.Original == b.Original })
	written := slices.IsSortedFunc(order[:20], func(a, b Item) int {
		return strings.Compare(fmt.Sprintf("%2s", a.Text), fmt.Sprintf("%2s", b.Text))
	})
	if len(originals) != 3 || written || slices.Equal(order, b.desk(ann).Next) {
		t.Errorf("the order is %v", order)
	}
	if b.rateAll(ann, nil); !slices.Equal(order, b.desk(bo).Next) {
		t.Error("one judge's ratings changed what the other sees")
	}
}

func TestTheQueueWaitsForEveryActiveJudge(t *testing.T) {
	b, ctx := setup(t, numbered(2)), t.Context()
	b.rateAll(b.invite("Ann"), nil)
	bo, cy := b.invite("Bo"), b.invite("Cy")
	item := b.rateAll(bo, map[string]studydata.Judgment{"1": wrong})
	if queue := b.queue(); len(queue) != 0 {
		t.Errorf("before the third judge: %+v", queue)
	}
	b.want(fault.Conflict, b.Settle(ctx, b.study, item["1"], "Bo", good))
	if must(b.Revoke(ctx, b.study, cy.ID)); len(b.queue()) != 1 {
		t.Error("a revoked judge is still awaited")
	}
	if must(b.Remove(ctx, b.study, bo.ID)); len(b.queue()) != 0 || len(b.rows()[0].Ratings) != 1 {
		t.Errorf("a removed judge's ratings are left: %+v", b.rows())
	}
}

func TestParaphrasesThatArriveLaterAreDealtToo(t *testing.T) {
	b := setup(t, nil)
	ann := b.invite("Ann")
	for total := 2; total <= 4; total += 2 {
		b.ok(b.studies.Change(t.Context(), b.study, func(tx studies.Tx) error {
			_, err := tx.AppendParaphrases(numbered(total)[total-2:]...)
			return err
		}))
		if desk := b.desk(ann); desk.Total != total || len(desk.Next) != 2 {
			t.Errorf("of %d: %+v", total, desk)
		}
		b.rateAll(ann, nil)
	}
}

func TestImportedJudgmentsStandUntilDisputedHere(t *testing.T) {
	rows := numbered(3)
	split := []studydata.Rating{
		{Judge: "Old", Judgment: studydata.Judgment{Correct: studydata.Yes}},
		{Judgment: studydata.Judgment{Correct: studydata.No}},
	}
	rows[0].Ratings = split
	rows[1].Ratings, rows[1].Consensus.Correct = split, studydata.Yes
	rows[2].Consensus = wrong
	b, ctx := setup(t, rows), t.Context()
	if queue := b.queue(); len(queue) != 1 || queue["1"].Grammatical.Disputed {
		t.Errorf("as imported: %+v", queue)
	}
	_, _, err := b.Invite(ctx, b.study, "old")
	b.want(fault.Conflict, err)

	item := b.rateAll(b.invite("Ann"), nil)
	if queue := b.queue(); len(queue) != 2 || *queue["3"].Correct.Imported || queue["3"].Grammatical.Disputed {
		t.Fatalf("after a judge here: %+v", queue)
	}
	if b.ok(b.Settle(ctx, b.study, item["3"], "", studydata.Judgment{Correct: studydata.Yes})); b.rows()[2].Consensus !=
		good {
		t.Errorf("settled: %+v", b.rows()[2])
	}
	if b.ok(b.Reopen(ctx, b.study, item["3"], nil)); b.rows()[2].Consensus != wrong {
		t.Errorf("reopened: %+v", b.rows()[2])
	}
}

func TestTheQueueIsARing(t *testing.T) {
	b, ctx := setup(t, numbered(3)), t.Context()
	b.rateAll(b.invite("Ann"), nil)
	b.rateAll(b.invite("Bo"), map[string]studydata.Judgment{"1": wrong, "2": wrong, "3": wrong})
	all := must(b.Queue(ctx, b.study, "", 3)).Disputes
	b.ok(b.Settle(ctx, b.study, all[1].Handle, "", good))
	if got := must(b.Queue(ctx, b.study, all[1].Handle, 1)); got.Total != 2 || got.Disputes[0] != all[2] ||
		got.Next != all[0].Handle {
		t.Errorf("from a settled item: %+v", got)
	}
}

func TestLinksAndMembers(t *testing.T) {
	b, ctx := setup(t, numbered(1)), t.Context()
	ann, lost, err := b.Invite(ctx, b.study, " Ann ")
	b.ok(err)
	_, secret, err := b.Renew(ctx, b.study, ann.ID)
	b.ok(err)
	if found := must(b.BySecret(ctx, secret)); found.Name != "Ann" || strings.Contains(*found.SecretHash, secret) {
		t.Errorf("stored %+v", found)
	}
	other := b.addStudy("Other", numbered(1))
	_, err = b.Revoke(ctx, other, ann.ID)
	b.want(fault.NotFound, err)
	b.ok(b.Join(ctx, other))
	b.want(fault.NotFound, b.Rate(ctx, ann, b.desk(must(b.Own(ctx, other))).Next[0].Handle, good))
	must(b.Revoke(ctx, b.study, ann.ID))
	for _, dead := range []string{lost, secret, ""} {
		_, err = b.BySecret(ctx, dead)
		b.want(fault.NotFound, err)
	}

	member := auth.WithActor(ctx, "ann")
	b.ok(b.Join(member, b.study))
	b.ok(b.Join(member, b.study))
	if own := must(b.Own(member, b.study)); own.Name != "ann (2)" || len(must(b.Progress(ctx, b.study)).Judges) != 2 {
		t.Errorf("a member joined as %+v", own)
	}
	_, err = b.Own(auth.WithActor(ctx, "bo"), b.study)
	b.want(fault.NotFound, err)
	b.ok(b.studies.Delete(ctx, b.study))
}

func TestNobodyWaitsForAnExcludedWorkersParaphrases(t *testing.T) {
	rows := numbered(3)
	rows[0].Worker, rows[1].Worker = "spammer", "spammer"
	b, ctx := setup(t, rows), t.Context()
	ann, bo := b.invite("Ann"), b.invite("Bo")
	b.ok(b.Rate(ctx, bo, b.rateAll(ann, nil)["1"], wrong))
	b.ok(b.studies.ChangeExclusions(ctx, b.study, studies.Exclusions{Exclude: []string{"spammer"}}))
	if desk := b.desk(bo); desk.Rated != 0 || desk.Total != 1 || len(desk.Next) != 1 || desk.Next[0].Text != "3" {
		t.Fatalf("the desk is %+v", desk)
	}
	b.rateAll(bo, nil)
	if p := must(b.Progress(ctx, b.study)); !p.Step().Complete || p.Judges[0].Rated != 1 || len(b.queue()) != 0 ||
		!must(b.AllRated(ctx, b.study)) {
		t.Errorf("progress: %+v", p)
	}
	b.ok(b.studies.ChangeExclusions(ctx, b.study, studies.Exclusions{IncludeAll: true}))
	if desk := b.desk(bo); desk.Rated != 2 || desk.Total != 3 || len(b.queue()) != 1 || must(b.AllRated(ctx, b.study)) {
		t.Errorf("with everybody, the desk is %+v", desk)
	}
}

func TestIdenticalParaphrasesAreJudgedOnce(t *testing.T) {
	rows := slices.Concat(numbered(2), numbered(1), numbered(1))
	rows[3].Original, rows[3].Text = "Is it shut?", "2"
	b, ctx := setup(t, rows), t.Context()
	// The paraphrases 1, 3 and any later ones are twins.
	twinsAre := func(want studydata.Judgment, ratings int) {
		t.Helper()
		for _, p := range b.rows() {
			if p.Text == "1" && (p.Decided() != want || len(p.Ratings) != ratings) {
				t.Fatalf("want %v from %d ratings: %+v", want, ratings, p)
			}
		}
	}
	ann, bo := b.invite("Ann"), b.invite("Bo")
	if desk := b.desk(ann); len(desk.Next) != 3 || desk.Total != 4 {
		t.Fatalf("the desk is %+v", desk)
	}
	item := b.rateAll(ann, map[string]studydata.Judgment{"1": wrong})["1"]
	twinsAre(wrong, 1)
	b.ok(b.Unrate(ctx, ann, item))
	twinsAre(studydata.Judgment{}, 0)
	b.rateAll(ann, map[string]studydata.Judgment{"1": wrong})
	b.rateAll(bo, nil)
	if queue := must(b.Queue(ctx, b.study, "", 9)); queue.Total != 1 || must(b.Progress(ctx, b.study)).Disputes != 1 {
		t.Fatalf("the queue is %+v", queue)
	}
	b.ok(b.Settle(ctx, b.study, item, "Ann", wrong))
	twinsAre(wrong, 2)

	b.ok(b.studies.Change(ctx, b.study, func(tx studies.Tx) error {
		_, err := tx.AppendParaphrases(numbered(1)...)
		return err
	}))
	b.rows() // which are kept until the study changes
	settled := must(b.Settlements(ctx, b.study, nil, 0, 9))
	if p := must(b.Progress(ctx, b.study)); !p.Step().Complete || p.Paraphrases != 5 || p.Settled != 1 ||
		len(settled) != 1 || len(b.desk(bo).Next) != 0 {
		t.Fatalf("after a late twin: %+v and %+v", p, settled)
	}
	twinsAre(wrong, 2)
	b.ok(b.Reopen(ctx, b.study, settled[0].Handle, nil))
	twinsAre(studydata.Judgment{Grammatical: studydata.Yes}, 2)
	b.want(fault.Conflict, b.Rate(ctx, bo, b.queue()["1"].Handle, wrong))
}
