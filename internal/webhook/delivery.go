package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/store"
)

// The statuses of a delivery.
const (
	Pending   = "pending"
	Delivered = "delivered"
	Failed    = "failed"
)

// pauses lie between the tries of a delivery, which end after about a day.
var pauses = []time.Duration{
	2 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour, 16 * time.Hour,
}

// sender follows no redirect, so an event goes only where the admin said.
var sender = &http.Client{
	Timeout:       15 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Delivery is one event for one webhook.
type Delivery struct {
	ID        string    `json:"id" doc:"The header webhook-id, which is the same in each try"`
	WebhookID string    `json:"-"`
	Happening string    `json:"-"`
	Event     string    `json:"event"`
	Body      string    `json:"body"`
	Status    string    `json:"status" enum:"pending,delivered,failed"`
	Queued    bool      `json:"-"` // a job carries it
	Tries     int       `json:"tries"`
	Answer    string    `json:"answer" doc:"What came of the last try"`
	NextAt    time.Time `json:"next_at" doc:"When a pending one is tried"`
	CreatedAt time.Time `json:"created_at"`
}

// Deliveries returns a page of a webhook's deliveries, the newest first, and how many it has.
func (s Service) Deliveries(ctx context.Context, hookID string, offset, limit int) ([]Delivery, int, error) {
	return store.Page[Delivery](s.Store.Reader.WithContext(ctx).Where("webhook_id = ?", hookID), offset, limit)
}

// Resend starts a failed delivery anew.
func (s Service) Resend(ctx context.Context, hookID, id string) (*Webhook, error) {
	changed := s.Store.Writer.WithContext(ctx).Model(&Delivery{}).
		Where("id = ? AND webhook_id = ? AND status = ?", id, hookID, Failed).
		Updates(map[string]any{"status": Pending, "queued": false, "tries": 0, "next_at": store.Now()})
	if changed.Error != nil || changed.RowsAffected == 0 {
		return nil, cmp.Or(changed.Error, fault.NotFound.Errorf("this webhook has no failed delivery %.40q", id))
	}
	return s.Find(ctx, hookID)
}

// Deliver tries a delivery if that is due. It returns how long to wait before calling again, or 0 if it is over.
func (s Service) Deliver(ctx context.Context, id string) (time.Duration, error) {
	d, err := store.Take[Delivery](s.Store.Reader.WithContext(ctx).Where("id = ? AND status = ?", id, Pending), nil)
	if d == nil {
		return 0, err
	}
	if wait := d.NextAt.Sub(store.Now()); wait > 0 {
		return wait, nil
	}
	hook, err := s.Find(ctx, d.WebhookID)
	if err != nil {
		return 0, err
	}
	var wait time.Duration
	switch d.Answer, err = s.send(ctx, hook, d); {
	case ctx.Err() != nil: // the server is stopping, which is not the receiver's fault
		return 0, ctx.Err()
	case err == nil:
		d.Status = Delivered
	case d.Tries == len(pauses):
		d.Status, d.Answer = Failed, err.Error()
	default:
		wait, d.Answer = pauses[d.Tries], err.Error()
	}
	d.Tries, d.NextAt = d.Tries+1, store.Now().Add(wait)
	return wait, s.Store.Writer.WithContext(ctx).Select("status", "answer", "tries", "next_at").Updates(d).Error
}

func (s Service) send(ctx context.Context, hook *Webhook, d *Delivery) (status string, err error) {
	sealed, readable := auth.Vault(s.Store.Dir()).Open(hook.Sealed, hook.ID)
	if !readable {
		return "", errors.New("its address cannot be read here: after a restore, add the webhook again")
	}
	secret, address, _ := strings.Cut(sealed, " ")
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return "", err
	}
	now := store.Now()
	signature, err := signer.Sign(d.ID, now, []byte(d.Body))
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(d.Body))
	if err != nil {
		return "", errors.New("its address is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := sender.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return "", failure.Err // the wrapper quotes the address
	}
	defer response.Body.Close()
	if status = strconv.Itoa(response.StatusCode); response.StatusCode/100 == 2 {
		return status, nil
	}
	// Slack gives its reason in a word. A longer answer is a page, which may quote the address.
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 80))
	if len(reason) < 80 && !strings.Contains(string(reason), "/") {
		status += " " + prose.Tidy(strings.ToValidUTF8(string(reason), ""))
	}
	return "", fmt.Errorf("the receiver answered %s", strings.TrimSpace(status))
}
