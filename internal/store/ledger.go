package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/model/provenance"
)

// Ledger keeps the answers of a service, and counts what one run has paid for.
type Ledger struct {
	reader, writer *gorm.DB
	connectionID   string
	runID          string // without one, the count is in memory

	mu    sync.Mutex
	total provenance.Usage
}

type keptAnswer struct {
	ConnectionID, Question string
	Answer                 []byte
}

// OpenLedger opens the ledger of the commands that have no data directory. Several may use it at once.
func OpenLedger(path string) (_ *Ledger, closeIt func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, nil, err
	}
	_ = file.Close()
	// NORMAL outlasts a kill. A power cut costs a few answers.
	db, pool, err := connect(path, "_txlock=immediate&_journal_mode=WAL&_synchronous=NORMAL", 1)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: delete it, which only forgets answers", err)
	}
	if err := db.Exec(`CREATE TABLE IF NOT EXISTS kept_answers (connection_id TEXT NOT NULL, question TEXT NOT NULL,
		answer BLOB NOT NULL, PRIMARY KEY (connection_id, question))`).Error; err != nil {
		_ = pool.Close()
		return nil, nil, fmt.Errorf("cannot use %s: %w", path, err)
	}
	return &Ledger{reader: db, writer: db}, pool.Close, nil
}

// Ledger returns that of a run at one of the server's connections. For an estimate, the run may be empty.
func (s *Store) Ledger(connectionID, runID string) *Ledger {
	return &Ledger{reader: s.Reader, writer: s.Writer, connectionID: connectionID, runID: runID}
}

const answersAtOnce = 500

// Find returns those of the answers that it has.
func (l *Ledger) Find(ctx context.Context, keys []string) (map[string][]byte, error) {
	found := map[string][]byte{}
	for some := range slices.Chunk(keys, answersAtOnce) {
		rows, err := All[keptAnswer](
			l.reader.WithContext(ctx).Where("connection_id = ? AND question IN ?", l.connectionID, some))
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			found[row.Question] = row.Answer
		}
	}
	return found, nil
}

// Keep stores the answers whose keys are new, adds their cost to the run's, and returns that total.
func (l *Ledger) Keep(ctx context.Context, answers map[string][]byte, cost provenance.Usage) (provenance.Usage, error) {
	var rows []keptAnswer
	for key, answer := range answers {
		rows = append(rows, keptAnswer{l.connectionID, key, answer})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total = l.total.Plus(cost)
	err := l.writer.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		for some := range slices.Chunk(rows, answersAtOnce) {
			if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&some).Error; err != nil {
				return err
			}
		}
		if l.runID == "" {
			return nil
		}
		return tx.Raw(`INSERT INTO spending AS s VALUES (?, ?, ?, ?, ?) ON CONFLICT (run_id) DO UPDATE SET
			requests = s.requests + excluded.requests, input_tokens = s.input_tokens + excluded.input_tokens,
			output_tokens = s.output_tokens + excluded.output_tokens, dollars = s.dollars + excluded.dollars
			RETURNING requests, input_tokens, output_tokens, dollars`,
			l.runID, cost.Requests, cost.InputTokens, cost.OutputTokens, cost.Dollars).Scan(&l.total).Error
	})
	if errors.Is(err, gorm.ErrForeignKeyViolated) {
		err = errors.New("the connection has been removed")
	}
	return l.total, err
}
