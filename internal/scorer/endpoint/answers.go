package endpoint

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"parascope/internal/model/provenance"
	"parascope/internal/scorer"
)

// answer is a vector or one number. A judge's that is neither yes nor no has only what was said.
type answer struct {
	values []float64
	said   string
}

// encode keeps a vector in the float32 in which services compute it, and a lone number whole.
func (a answer) encode() []byte {
	switch len(a.values) {
	case 0:
		return append([]byte{'t'}, a.said...)
	case 1:
		return binary.LittleEndian.AppendUint64([]byte{'n'}, math.Float64bits(a.values[0]))
	}
	data := []byte{'v'}
	for _, value := range a.values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value)))
	}
	return data
}

func decode(data []byte) (a answer) {
	switch {
	case len(data) == 9 && data[0] == 'n':
		a.values = []float64{math.Float64frombits(binary.LittleEndian.Uint64(data[1:]))}
	case len(data)%4 == 1 && data[0] == 'v':
		for bits := range slices.Chunk(data[1:], 4) {
			a.values = append(a.values, float64(math.Float32frombits(binary.LittleEndian.Uint32(bits))))
		}
	case len(data) > 0:
		a.said = string(data[1:])
	}
	return a
}

// asking holds the keys of the questions that some shard of this process is seeing to, each with a channel that closes
// when that shard is done.
var asking sync.Map

// keys name the answers of one round of asking. Only a test of noise goes past round 0.
func (e *engine) keys(questions []question, round int) []string {
	keys := make([]string, len(questions))
	for i, q := range questions {
		keys[i] = digest(e.known.id, round, q.a, q.b)
	}
	return keys
}

// fetch returns an answer to each question, and asks only for those that nobody has asked for.
func (e *engine) fetch(ctx context.Context, questions []question, round int) ([]answer, error) {
	keys := e.keys(questions, round)
	for {
		kept, err := e.Ledger.Find(ctx, keys)
		if err != nil {
			return nil, fmt.Errorf("reading the kept answers: %w", err)
		}
		missing, answers := map[string]question{}, make([]answer, len(keys))
		for i, key := range keys {
			if answers[i] = decode(kept[key]); kept[key] == nil {
				missing[key] = questions[i]
			}
		}
		if len(missing) == 0 {
			return answers, nil
		}
		others, err := e.askUnclaimed(ctx, keys, missing, round)
		if err != nil {
			return nil, err
		}
		for done := range others {
			select {
			case <-done:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
}

// askUnclaimed returns the channels of those who have claimed the rest.
func (e *engine) askUnclaimed(
	ctx context.Context, keys []string, missing map[string]question, round int,
) (others map[chan struct{}]bool, err error) {
	done, others := make(chan struct{}), map[chan struct{}]bool{}
	var claimed []string
	defer func() {
		for _, key := range claimed {
			asking.Delete(key)
		}
		close(done)
	}()
	for _, key := range keys {
		if _, wanted := missing[key]; !wanted {
			continue
		}
		if other, taken := asking.LoadOrStore(key, done); taken {
			others[other.(chan struct{})] = true
		} else {
			claimed = append(claimed, key)
		}
	}
	arrived, err := e.Ledger.Find(ctx, claimed) // between the first look and the claim
	if err != nil {
		return nil, err
	}
	var questions []question
	for _, key := range claimed {
		if arrived[key] == nil {
			questions = append(questions, missing[key])
		}
	}
	return others, e.askAll(ctx, questions, func(batch []question, answers []answer, model string) (kept, error) {
		e.paid.Store(true)
		fresh := kept{}
		for i, key := range e.keys(batch, round) {
			if err := e.known.admits(answers[i], model, e.embeds); err != nil {
				return nil, err
			}
			fresh[key] = answers[i].encode()
		}
		return fresh, nil
	})
}

type kept = map[string][]byte

// askAll keeps what take makes of each reply before it sends another request in its place, so a kill loses only what
// is in flight. After an error it sends no more, but waits for every answer that is being paid for.
func (e *engine) askAll(
	ctx context.Context, questions []question, take func(batch []question, answers []answer, model string) (kept, error),
) error {
	var (
		group   sync.WaitGroup
		failure atomic.Pointer[error]
	)
	e.sending.Lock()
	for _, batch := range e.protocol.batches(questions, e.Batch) {
		if failure.Load() != nil || e.slots.Acquire(ctx, 1) != nil {
			break
		}
		group.Go(func() {
			defer e.slots.Release(1)
			if failure.Load() != nil {
				return
			}
			if err := e.askOnce(ctx, batch, take); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		})
	}
	e.sending.Unlock()
	group.Wait()
	if err := failure.Load(); err != nil {
		e.inFlight.Lock() // those of other shards too, which this error will cancel
		defer e.inFlight.Unlock()
		return *err
	}
	return ctx.Err()
}

func (e *engine) askOnce(
	ctx context.Context, batch []question, take func([]question, []answer, string) (kept, error),
) error {
	e.inFlight.RLock()
	defer e.inFlight.RUnlock()
	guess := e.Priced(e.protocol.guess(batch))
	settle, err := e.reserve(guess.Dollars)
	if err != nil {
		return err
	}
	bill := bill{client: e.client, guess: guess}
	var fresh kept
	answers, err := e.protocol.ask(ctx, bill.send, batch)
	if err == nil {
		fresh, err = take(batch, answers, bill.model)
	}
	total, unkept := e.Ledger.Keep(context.WithoutCancel(ctx), fresh, bill.Usage)
	if settle(bill.Dollars, total.Dollars); unkept != nil {
		return errors.Join(err, fmt.Errorf("keeping the service's answers: %w", unkept))
	}
	return err
}

// estimate sends nothing, and so supposes that the model behind the name is the one last seen.
func (e *engine) estimate(
	ctx context.Context, sentences []string, inputs []scorer.Input,
) (usage provenance.Usage, err error) {
	var seen int
	if e.known, seen, err = e.latestFingerprint(ctx); err != nil {
		return usage, err
	}
	add := func(questions []question) {
		for _, batch := range e.protocol.batches(questions, e.Batch) {
			usage = usage.Plus(e.protocol.guess(batch))
		}
	}
	unasked, err := e.unasked(ctx, e.questions(scorer.Narrow(sentences, inputs)))
	if err != nil {
		return usage, err
	}
	add(unasked)
	if add(e.probes()); seen == 0 {
		add(e.probes())
	}
	if len(unasked) > 0 {
		add(e.probes())
	}
	for i := 0; !e.embeds && i < min(len(unasked), 3*sampleThird); i++ {
		add(unasked[i : i+1])
	}
	return e.Priced(usage), nil
}

// unasked returns the questions that have no kept answer.
func (e *engine) unasked(ctx context.Context, all []question) (unasked []question, err error) {
	for questions := range slices.Chunk(all, keysAtOnce) {
		keys := e.keys(questions, 0)
		found, err := e.Ledger.Find(ctx, keys)
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			if found[key] == nil {
				unasked = append(unasked, questions[i])
			}
		}
	}
	return unasked, nil
}

// keysAtOnce bounds the answers in memory, where all of a run's are read.
const keysAtOnce = 4096

// guessTokens supposes four bytes to a token, as in English.
func guessTokens(texts ...string) (tokens int) {
	for _, text := range texts {
		tokens += (len(text) + 3) / 4
	}
	return tokens
}
