package webhook

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parascope/internal/store"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

func TestADeliveryIsTriedForADayAndCanBeSentAgain(t *testing.T) {
	var asked, redirected atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { redirected.Add(1) }))
	defer elsewhere.Close()
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) <= 8 {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		}
	}))
	s, ctx := Service{storetest.Open(t)}, t.Context()
	check := func(_ any, err error) {
		t.Helper()
		testenv.Check(t, err)
	}
	hook, err := s.Create(ctx, NewWebhook{Settings{"Chat", Slack, Kinds}, receiver.URL + "/hidden"}, "https://ours.test")
	check(nil, err)
	check(s.Test(ctx, hook.ID))
	latest := func() Delivery {
		page, _, err := s.Deliveries(ctx, hook.ID, 0, 1)
		check(nil, err)
		return page[0]
	}
	var waited time.Duration
	for id := latest().ID; latest().Status == Pending; {
		wait, err := s.Deliver(ctx, id)
		check(nil, err)
		check(s.Deliver(ctx, id)) // which is too early to be another try
		check(nil, s.Store.Writer.Model(&Delivery{ID: id}).Update("next_at", store.Now()).Error)
		waited += wait
	}
	if d := latest(); d.Status != Failed || asked.Load() != 8 || redirected.Load() > 0 ||
		waited.Round(time.Hour) != 25*time.Hour {
		t.Fatalf("%+v after %d requests over %v, of which %d were passed on", d, asked.Load(), waited, redirected.Load())
	}
	check(s.Resend(ctx, hook.ID, latest().ID))
	if check(s.Deliver(ctx, latest().ID)); latest().Status != Delivered {
		t.Errorf("sent again: %+v", latest())
	}

	receiver.Close()
	check(s.Test(ctx, hook.ID))
	if check(s.Deliver(ctx, latest().ID)); latest().Answer == "" || strings.Contains(latest().Answer, "hidden") {
		t.Errorf("without a receiver, the answer is %q", latest().Answer)
	}
}
