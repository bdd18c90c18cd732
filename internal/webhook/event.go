package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/store"
)

// The kinds of event.
const (
	RunFinished = "run.finished"
	GateFailed  = "gate.failed"
	StudyFull   = "study.full"
)

// Kinds lists those that a webhook may ask for.
var Kinds = []string{RunFinished, GateFailed, StudyFull}

// keptFor is how long a delivery can be seen.
const keptFor = 30 * 24 * time.Hour

// Event is something that has happened.
type Event struct {
	Kind string
	Key  string // tells it from the others of its kind; the same event again is dropped
	Text string // a sentence or two
	Page string // its path on this server
	Data map[string]any
}

// Announce stores a delivery for each webhook that asks for the event. In a transaction, that happens if the event
// does.
func Announce(db *gorm.DB, event Event) error {
	hooks, err := Awaiting(db, event.Kind)
	for _, hook := range hooks {
		if err == nil {
			err = hook.announce(db, event)
		}
	}
	return err
}

// Awaiting returns the webhooks that ask for a kind of event.
func Awaiting(db *gorm.DB, kind string) ([]Webhook, error) {
	hooks, err := store.All[Webhook](db.Model(&Webhook{}))
	return slices.DeleteFunc(hooks, func(hook Webhook) bool { return !slices.Contains(hook.Events, kind) }), err
}

// Test sends an event that tells of nothing.
func (s Service) Test(ctx context.Context, id string) (*Webhook, error) {
	hook, err := s.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	event := Event{Kind: "test", Key: store.NewID(), Text: "This is a test from Parascope.", Page: "/"}
	return hook, hook.announce(s.Store.Writer.WithContext(ctx), event)
}

func (w Webhook) announce(db *gorm.DB, event Event) error {
	now := store.Now()
	body, err := json.Marshal(w.body(event, now))
	if err != nil {
		return err
	}
	if err := db.Delete(&Delivery{}, "webhook_id = ? AND created_at < ?", w.ID, now.Add(-keptFor)).Error; err != nil {
		return err
	}
	return db.Clauses(clause.OnConflict{DoNothing: true}).Create(&Delivery{
		ID: store.NewID(), WebhookID: w.ID, Happening: event.Kind + " " + event.Key, Event: event.Kind, Body: string(body),
		Status: Pending, NextAt: now, CreatedAt: now,
	}).Error
}

// Slack reads only these three as markup that could mention people or disguise a link.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (w Webhook) body(event Event, now time.Time) map[string]any {
	link := w.Server + event.Page
	if w.Format == Slack {
		return map[string]any{
			"text": fmt.Sprintf("%s <%s|Open it>", slackEscaper.Replace(event.Text), slackEscaper.Replace(link)),
		}
	}
	data := map[string]any{"text": event.Text, "url": link}
	maps.Copy(data, event.Data)
	return map[string]any{"type": event.Kind, "timestamp": now, "data": data}
}
