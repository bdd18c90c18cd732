package importer

import (
	"cmp"
	"math"
	"slices"

	"parascope/internal/crowd/studydata"
)

// ledger sums time and pay by condition and worker. Workers who are not known share one account.
type ledger struct {
	accounts []*account
	byWorker map[[2]string]*account
}

// totals are a worker's time and money in a condition. Nil is not known.
type totals struct{ seconds, payCents, bonusCents *float64 }

// or fills in what is not known from other totals.
func (t *totals) or(other totals) totals {
	if t == nil {
		return other
	}
	return totals{
		cmp.Or(t.seconds, other.seconds), cmp.Or(t.payCents, other.payCents), cmp.Or(t.bonusCents, other.bonusCents),
	}
}

func (e *entry) spent() totals {
	inCents := func(amount *float64) *float64 {
		if amount == nil {
			return nil
		}
		return new(*amount * 100)
	}
	return totals{e.Seconds, inCents(e.pay), inCents(e.bonus)}
}

type account struct {
	condition, worker string
	stated, summed    totals
	untimed           bool // some submission has no duration, so their sum would be too small
}

// add counts a submission's time and pay once, with its first entry.
func (l *ledger) add(e *entry, first, sumsTime bool) {
	key := [2]string{e.Condition, e.Worker}
	a := l.byWorker[key]
	if a == nil {
		a = &account{condition: e.Condition, worker: e.Worker}
		l.byWorker[key], l.accounts = a, append(l.accounts, a)
	}
	if a.stated = e.totals.or(a.stated); first {
		spent := e.spent()
		a.summed = totals{
			sum(a.summed.seconds, spent.seconds), sum(a.summed.payCents, spent.payCents),
			sum(a.summed.bonusCents, spent.bonusCents),
		}
		a.untimed = a.untimed || e.Seconds == nil || !sumsTime
	}
}

func sum(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

func whole(cents *float64) *int {
	if cents == nil {
		return nil
	}
	return new(int(math.Round(*cents)))
}

func (l *ledger) stints() (stints []studydata.Stint) {
	for _, a := range l.accounts {
		if a.untimed {
			a.summed.seconds = nil
		}
		t := a.stated.or(a.summed)
		if t != (totals{}) {
			stints = append(stints, studydata.Stint{
				Condition: a.condition, Worker: a.worker, Seconds: t.seconds, PayCents: whole(t.payCents),
				BonusCents: whole(t.bonusCents),
			})
		}
	}
	return stints
}

// roster holds what the lists of workers say of each.
type roster struct {
	sheets  []*sheet
	workers map[string][]*entry
}

func rosterOf(sheets []*sheet) roster {
	r := roster{sheets, map[string][]*entry{}}
	for _, s := range sheets {
		for i := range s.entries {
			r.workers[s.entries[i].Worker] = append(r.workers[s.entries[i].Worker], &s.entries[i])
		}
	}
	return r
}

// rejection returns the status that rules out a worker's paraphrases, or "".
func (r roster) rejection(worker string) string {
	entries := r.workers[worker]
	if len(entries) == 0 || slices.ContainsFunc(entries, func(e *entry) bool { return e.rejected == "" }) {
		return ""
	}
	return entries[0].rejected
}

// addTo states each worker's whole time and pay in a ledger.
func (r roster) addTo(l *ledger) {
	accounts := map[string][]*account{}
	for _, a := range l.accounts {
		accounts[a.worker] = append(accounts[a.worker], a)
	}
	for _, s := range r.sheets {
		for _, e := range s.entries {
			own := slices.DeleteFunc(slices.Clone(accounts[e.Worker]), func(a *account) bool {
				return e.Condition != "" && a.condition != e.Condition
			})
			switch {
			case e.rejected != "":
				s.skip(e.line, "has the status %s", e.rejected)
			case len(own) == 0:
				s.skip(e.line, "is of a worker who wrote none of the paraphrases")
			case len(own) > 1:
				s.skip(e.line, "is of a worker in several conditions, and does not say which it is about")
			default:
				stated := e.totals.or(e.spent())
				own[0].stated = stated.or(own[0].stated)
			}
		}
	}
}
