package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"parascope/internal/base/fault"
	"parascope/internal/model/provenance"
)

// These run from plain to doubtful, since two models differ most where they are unsure.
var probePairs = []question{
	{"The library closes at six.", "At six, the library closes."},
	{"The library closes at six.", "Which planet has the most moons?"},
	{"How can I learn to cook rice?", "What is a good way to cook rice?"},
	{"How can I learn to cook rice?", "Her dog is afraid of thunder."},
	{"The council approved the bridge.", "The council discussed the new bridge on Monday."},
	{"The council approved the bridge.", "The plan for a bridge got the go-ahead."},
}

func (e *engine) probes() []question {
	if !e.embeds {
		return probePairs
	}
	var sentences []question
	for _, pair := range probePairs {
		sentences = append(sentences, question{a: pair.b})
	}
	return sentences
}

// fingerprint tells one model from another that has come to stand behind the same name.
type fingerprint struct {
	Model   string     // as the service names it
	Askings [][][]byte // the answers to the probes, from each time that they were asked
	id      string
	logits  bool // a reranker's scores are not between 0 and 1
}

func parseFingerprint(subject string, stored []byte) (f fingerprint, err error) {
	if err := json.Unmarshal(stored, &f); err != nil {
		return f, fmt.Errorf("a kept fingerprint is damaged: %w", err)
	}
	f.id = digest(subject, stored)
	f.logits = slices.ContainsFunc(f.Askings[0], func(data []byte) bool { return isLogit(decode(data)) })
	return f, nil
}

func isLogit(a answer) bool { return len(a.values) == 1 && (a.values[0] < 0 || a.values[0] > 1) }

// score is NaN for an answer that is neither yes nor no.
func (f fingerprint) score(a answer) float64 {
	switch {
	case len(a.values) == 0:
		return math.NaN()
	case f.logits:
		return 1 / (1 + math.Exp(-a.values[0]))
	}
	return a.values[0]
}

var errChanged = fault.Invalid.Errorf("the model behind this name changed during the run, so its scores do not " +
	"belong together: run it again")

// admits refuses an answer that this model cannot have given.
func (f fingerprint) admits(a answer, model string, embeds bool) error {
	switch {
	case model != f.Model || embeds && len(a.values) != len(decode(f.Askings[0][0]).values):
		return errChanged
	case isLogit(a) && !f.logits:
		return malformed("the score %g is not from 0 to 1, as the first ones were", a.values[0])
	}
	return nil
}

// distance is in units of the least difference that shows another model: a hundredth of a vector's length, or a
// twentieth of a logit.
func (f fingerprint) distance(x, y []byte) float64 {
	const far, nearlySure = 100, 1e-6
	a, b := decode(x), decode(y)
	logit := func(a answer) float64 {
		p := min(max(f.score(a), nearlySure), 1-nearlySure)
		return math.Log(p / (1 - p))
	}
	switch {
	case len(a.values) != len(b.values):
		return far
	case len(a.values) == 0:
		return 0
	case len(a.values) == 1:
		return min(20*math.Abs(logit(a)-logit(b)), far)
	}
	return 100 * math.Sqrt(2-2*cosine(a.values, b.values))
}

// matches allows for the noise that each fingerprint shows between its own askings.
func (f fingerprint) matches(now fingerprint) bool {
	if f.Model != now.Model || len(f.Askings[0]) != len(now.Askings[0]) {
		return false
	}
	excess := 0.0
	for i := range f.Askings[0] {
		nearest := math.Inf(1)
		for _, then := range f.Askings {
			for _, asking := range now.Askings {
				nearest = min(nearest, f.distance(then[i], asking[i]))
			}
		}
		excess += nearest - 1
		for _, own := range [][][][]byte{f.Askings, now.Askings} {
			excess -= f.distance(own[0][i], own[len(own)-1][i])
		}
	}
	return excess <= 0
}

func (e *engine) fingerprintKey(number int) string { return digest(e.subject, "fingerprint", number) }

// latestFingerprint also says how many models have stood behind the name.
func (e *engine) latestFingerprint(ctx context.Context) (latest fingerprint, seen int, err error) {
	for ; err == nil; seen++ {
		key := e.fingerprintKey(seen)
		found, unread := e.Ledger.Find(ctx, []string{key})
		if unread != nil || found[key] == nil {
			return latest, seen, unread
		}
		latest, err = parseFingerprint(e.subject, found[key])
	}
	return latest, seen, err
}

// probe adds an asking to a fingerprint.
func (e *engine) probe(ctx context.Context, f *fingerprint) error {
	var mu sync.Mutex
	probes := e.probes()
	asked := make([][]byte, len(probes))
	take := func(batch []question, answers []answer, model string) (kept, error) {
		mu.Lock()
		defer mu.Unlock()
		for i, q := range batch {
			f.Model, asked[slices.Index(probes, q)] = model, answers[i].encode()
		}
		return nil, nil
	}
	// The first request goes alone, to learn what form the service takes.
	first := e.protocol.batches(probes, e.Batch)[0]
	err := e.askAll(ctx, first, take)
	for refused := (refusal{}); errors.As(err, &refused) && e.known.id == "" && e.protocol.adapt(refused.said); {
		err = e.askAll(ctx, first, take)
	}
	if err != nil {
		return err
	}
	err = e.askAll(ctx, probes[len(first):], take)
	f.Askings = append(f.Askings, asked)
	return err
}

// compare takes the fingerprint of the model that answers now, and says whether it is a known one.
func (e *engine) compare(ctx context.Context, known fingerprint) (now fingerprint, same bool, err error) {
	for range 2 {
		if err := e.probe(ctx, &now); err != nil {
			return now, false, err
		}
		if known.id != "" && known.matches(now) {
			return now, true, nil
		}
	}
	return now, false, nil
}

// start settles whose answers may be reused.
func (e *engine) start(ctx context.Context, notify func(string)) error {
	total, err := e.Ledger.Keep(ctx, nil, provenance.Usage{})
	if e.spent = total.Dollars; err != nil {
		return err
	}
	latest, seen, err := e.latestFingerprint(ctx)
	if err != nil {
		return err
	}
	now, same, err := e.compare(ctx, latest)
	if e.known = latest; err != nil || same {
		return err
	}
	if !slices.ContainsFunc(now.Askings[0], func(data []byte) bool { return decode(data).values != nil }) {
		return fault.Invalid.Errorf("the judge answered none of %d trial pairs with yes or no, but said %q: "+
			"change the prompt or the model", len(probePairs), decode(now.Askings[0][0]).said)
	}
	if seen > 0 && notify != nil {
		notify("The model behind this name has changed, so none of its earlier answers is reused")
	}
	// Of two processes that get here at once, both take the fingerprint of the first.
	stored, _ := json.Marshal(now)
	if _, err := e.Ledger.Keep(ctx, kept{e.fingerprintKey(seen): stored}, provenance.Usage{}); err != nil {
		return err
	}
	e.known, _, err = e.latestFingerprint(ctx)
	return err
}
