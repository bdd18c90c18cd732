package auth

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"parascope/internal/base/fault"
	"parascope/internal/store"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

const password = "correct horse battery"

var check = testenv.Check

func wantFault(t *testing.T, err error, kind fault.Kind, text string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a fault of kind %d that says %q", err, kind, text)
	}
}

// fixture is a keeper whose clock stands still, with one admin.
type fixture struct {
	*Keeper
	ctx   context.Context
	clock time.Time
	ada   *Account
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	data := storetest.Open(t)
	f := &fixture{Keeper: NewKeeper(data), ctx: WithActor(t.Context(), "Ada"), clock: store.Now()}
	f.now = func() time.Time { return f.clock }
	var err error
	f.ada, err = f.CreateAccount(f.ctx, "Ada", password, Admin)
	check(t, err)
	return f
}

func TestPasswordHashes(t *testing.T) {
	// From the tests of Argon2's reference implementation.
	const reference = "$argon2id$v=19$m=65536,t=2,p=1$c29tZXNhbHQ$CTFhFdXPJO1aFaMaO6Mm5c8y7cJHAph8ArZWb2GRPPc"
	ours, err := hashPassword(t.Context(), "caf\u00e9 au lait, please")
	check(t, err)
	again, err := hashPassword(t.Context(), "caf\u00e9 au lait, please")
	if check(t, err); ours == again || !strings.HasPrefix(ours, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Errorf("two hashes of one password: %s and %s", ours, again)
	}
	for _, c := range []struct {
		hash, password string
		want           bool
	}{
		{reference, "password", true}, {reference, "Password", false},
		{ours, "cafe\u0301 au lait, please", true}, {ours, "cafe au lait, please", false}, {"", "", false},
	} {
		if got, err := matchPassword(t.Context(), c.hash, c.password); got != c.want || err != nil {
			t.Errorf("%q against %s: %v, %v", c.password, c.hash, got, err)
		}
	}
	for _, damaged := range []string{
		"password", "$argon2id$v=19$m=8,t=0,p=1$c29tZXNhbHQ$AAAA", "$argon2id$v=19$m=8,t=1,p=1$c29tZXNhbHQ$",
	} {
		if got, err := matchPassword(t.Context(), damaged, "password"); got || err == nil {
			t.Errorf("%q: %v, %v", damaged, got, err)
		}
	}
}

func TestHashingWaitsForASlot(t *testing.T) {
	for range cap(hashSlots) {
		hashSlots <- struct{}{}
		defer func() { <-hashSlots }()
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := hashPassword(ctx, password); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with every slot taken: %v", err)
	}
}

func TestNames(t *testing.T) {
	f := setup(t)
	for _, same := range []string{"ada", " ADA ", "Ａｄａ", "A\u200bda"} {
		_, err := f.CreateAccount(f.ctx, same, password, Member)
		wantFault(t, err, fault.Conflict, "another account")
	}
	for name, why := range map[string]string{
		" ": "empty", "\u200b": "empty", "a\x00": "control", "\u202eadA": "control", "\xff": "UTF-8",
		strings.Repeat("é", 101): "101 characters",
	} {
		_, err := f.CreateAccount(f.ctx, name, password, Member)
		wantFault(t, err, fault.Invalid, why)
	}
}

func TestNoSecretIsStored(t *testing.T) {
	f := setup(t)
	session, sessionErr := f.StartSession(f.ctx, f.ada)
	_, token, tokenErr := f.CreateToken(f.ctx, f.ada, NewToken{Label: "A label to be found"})
	_, invitation, invitationErr := f.Invite(f.ctx, Member, "")
	_, share, shareErr := f.CreateShare(f.ctx, Shared{StudyID: "study"}, 0)
	check(t, errors.Join(sessionErr, tokenErr, invitationErr, shareErr))
	stored := storetest.OnDisk(t, f.store)
	if !bytes.Contains(stored, []byte("A label to be found")) {
		t.Fatal("the rows are not in the database's files")
	}
	for _, secret := range []string{password, session, strings.TrimPrefix(token, tokenPrefix), invitation, share} {
		if len(secret) < 20 || bytes.Contains(stored, []byte(secret)) {
			t.Errorf("%q is short, or is in the database", secret)
		}
	}
}

func TestEverythingExpires(t *testing.T) {
	f := setup(t)
	session, sessionErr := f.StartSession(f.ctx, f.ada)
	_, token, tokenErr := f.CreateToken(f.ctx, f.ada, NewToken{Label: "CI", Days: 10})
	_, invitation, invitationErr := f.Invite(f.ctx, Member, "")
	_, reset, resetErr := f.InviteBack(f.ctx, f.ada.ID)
	_, share, shareErr := f.CreateShare(f.ctx, Shared{StudyID: "study"}, 3)
	_, lasting, lastingErr := f.CreateShare(f.ctx, Shared{StudyID: "study"}, 0)
	check(t, errors.Join(sessionErr, tokenErr, invitationErr, resetErr, shareErr, lastingErr))
	start := f.clock
	for days, use := range map[time.Duration]func() error{
		30: func() error { _, err := f.FindSession(f.ctx, session); return err },
		10: func() error { _, err := f.UseToken(f.ctx, token); return err },
		7:  func() error { _, err := f.FindInvitation(f.ctx, invitation); return err },
		1:  func() error { _, err := f.FindInvitation(f.ctx, reset); return err },
		3:  func() error { _, err := f.FindShare(f.ctx, share); return err },
	} {
		f.clock = start.Add(days*day - time.Second)
		check(t, use())
		if f.clock = start.Add(days*day + time.Second); fault.KindOf(use()) == fault.Internal {
			t.Errorf("what should last %d days still works", days)
		}
	}
	f.clock = start.Add(10 * maxDays * day)
	_, err := f.FindShare(f.ctx, lasting)
	check(t, err)
	// One link without an end must not answer for the others.
	_, err = f.FindShare(f.ctx, "unknown")
	wantFault(t, err, fault.NotFound, "expired")
	_, _, err = f.CreateShare(f.ctx, Shared{}, -1)
	wantFault(t, err, fault.Invalid, "cannot last")
}

func TestTheFirstAdminsLink(t *testing.T) {
	data := storetest.Open(t)
	k, ctx := NewKeeper(data), t.Context()
	secret, err := k.InviteFirstAdmin(ctx)
	check(t, err)
	k.now = func() time.Time { return store.Now().Add(61 * time.Minute) }
	_, _, err = k.Accept(ctx, secret, "Late", password)
	wantFault(t, err, fault.NotFound, "expired")

	k.now = store.Now
	_, err = k.CreateAccount(ctx, "Max", password, Member)
	wantFault(t, err, fault.Conflict, "must be an admin")
	_, err = k.FindInvitation(ctx, secret)
	check(t, err)
	_, err = k.CreateAccount(ctx, "Ada", password, Admin)
	check(t, err)
	_, _, err = k.Accept(ctx, secret, "Second", password)
	wantFault(t, err, fault.NotFound, "has been used")
}

// race runs the steps at once, and counts those that succeed.
func race(steps int, step func(i int) error) int {
	var all sync.WaitGroup
	var succeeded atomic.Int32
	for i := range steps {
		all.Go(func() {
			if step(i) == nil {
				succeeded.Add(1)
			}
		})
	}
	all.Wait()
	return int(succeeded.Load())
}

func TestRacesHaveOneWinner(t *testing.T) {
	f := setup(t)
	_, secret, err := f.Invite(f.ctx, Admin, "")
	check(t, err)
	if joined := race(4, func(i int) error {
		_, _, err := f.Accept(f.ctx, secret, strconv.Itoa(i), password)
		return err
	}); joined != 1 {
		t.Fatalf("one invitation made %d accounts", joined)
	}
	admins, err := f.FindAccounts(f.ctx)
	check(t, err)
	if gone := race(2, func(i int) (err error) {
		if i == 0 {
			_, err = f.RemoveAccount(f.ctx, admins[0].ID)
		} else {
			_, err = f.SetRole(f.ctx, admins[1].ID, Viewer)
		}
		return err
	}); gone != 1 {
		t.Errorf("%d of two admins stepped down at once", gone)
	}
}

func TestAFormerAdminsInvitationsEnd(t *testing.T) {
	f := setup(t)
	bob, err := f.CreateAccount(f.ctx, "Bob", password, Admin)
	check(t, err)
	_, bobs, bobsErr := f.Invite(WithActor(f.ctx, "Bob"), Admin, "")
	_, adas, adasErr := f.Invite(f.ctx, Admin, "")
	_, err = f.SetRole(f.ctx, bob.ID, Member)
	check(t, errors.Join(err, bobsErr, adasErr))
	_, err = f.FindInvitation(f.ctx, bobs)
	wantFault(t, err, fault.NotFound, "withdrawn")
	_, err = f.FindInvitation(f.ctx, adas)
	check(t, err)
}

func TestASignInLosesToANewPassword(t *testing.T) {
	f := setup(t)
	verified, err := f.Verify(f.ctx, Attempt{"Ada", password, "192.0.2.1"})
	check(t, err)
	_, err = f.SetPassword(f.ctx, f.ada.ID, "a brand new password")
	check(t, err)
	_, err = f.StartSession(f.ctx, verified)
	wantFault(t, err, fault.Unauthorized, "wrong")
}

func TestAttempts(t *testing.T) {
	start := time.Unix(0, 0)
	for name, c := range map[string]struct {
		attempt func(i int) (address, name string)
		allowed int
	}{
		"one name from one address": {func(i int) (string, string) {
			return "192.0.2.1", "Ada" + strings.Repeat(" ", i)
		}, 5},
		"one name from an IPv6 subnet": {func(i int) (string, string) { return "2001:db8::" + strconv.Itoa(i), "Ada" }, 5},
		"one name from everywhere":     {func(i int) (string, string) { return "192.0.2." + strconv.Itoa(i), "Ada" }, 30},
		"many names from one address":  {func(i int) (string, string) { return "192.0.2.1", strconv.Itoa(i) }, 60},
	} {
		limits, allowed := newAttempts(), 0
		for i := range 100 {
			if address, name := c.attempt(i); limits.take(address, name, start) == nil {
				allowed++
			}
		}
		if allowed != c.allowed {
			t.Errorf("%s: %d attempts, want %d", name, allowed, c.allowed)
		}
	}

	limits := newAttempts()
	for second := range time.Duration(3600) {
		_ = limits.take("192.0.2.1", "Ada", start.Add(second*time.Second))
	}
	check(t, limits.take("192.0.2.2", "Ada", start.Add(time.Hour))) // the owner is not locked out
}
