package judging

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/crowd/studies"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// maxJudges is the most that one study takes.
const maxJudges = 50

// localName is the judge who starts on a server without accounts.
const localName = "Local judge"

// Judge is someone who rates one study.
type Judge struct {
	ID         string  `json:"id"`
	StudyID    string  `json:"-"`
	Name       string  `json:"name"`
	SecretHash *string `json:"-"`
	Account    *string `json:"-"` // nil for a judge who comes by a link
	Active     bool    `json:"active" doc:"False once revoked: their ratings stay, and nobody waits for the rest"`
	runs.Author
	CreatedAt time.Time `json:"created_at"`
}

// Invited says whether the judge comes by a link.
func (j Judge) Invited() bool { return j.Account == nil }

func (j *Judge) newSecret() string {
	secret := store.NewSecret()
	j.SecretHash, j.Active = new(store.HashSecret(secret)), true
	return secret
}

// Invite adds a judge, and returns the secret of their link, which cannot be had again.
func (p *Panel) Invite(ctx context.Context, studyID, name string) (judge *Judge, secret string, err error) {
	if name, err = runs.CleanName("judge's name", name); err != nil {
		return nil, "", err
	}
	judge = &Judge{StudyID: studyID, Name: name}
	secret = judge.newSecret()
	return judge, secret, p.studies.Change(ctx, studyID, func(tx studies.Tx) error {
		taken, err := takenNames(tx.DB, studyID)
		if err != nil {
			return err
		}
		if taken(name) {
			return fault.Conflict.Errorf("this study already has a judge called %q: choose another name", name)
		}
		return add(tx.DB, judge)
	})
}

// Join makes whoever is asking a judge, unless they are one already.
func (p *Panel) Join(ctx context.Context, studyID string) error {
	account := auth.Actor(ctx)
	return p.studies.Change(ctx, studyID, func(tx studies.Tx) error {
		again := tx.DB.Model(&Judge{}).Where("study_id = ? AND account = ?", studyID, account).Update("active", true)
		if again.Error != nil || again.RowsAffected > 0 {
			return again.Error
		}
		taken, err := takenNames(tx.DB, studyID)
		if err != nil {
			return err
		}
		name := cmp.Or(account, localName)
		judge := &Judge{StudyID: studyID, Name: name, Account: &account, Active: true}
		for n := 2; taken(judge.Name); n++ {
			judge.Name = fmt.Sprintf("%s (%d)", name, n)
		}
		return add(tx.DB, judge)
	})
}

// takenNames knows the judges of an imported file too, whose ratings must not pass for a new judge's.
func takenNames(tx *gorm.DB, studyID string) (func(string) bool, error) {
	var names []string
	err := tx.Raw("SELECT name FROM judges WHERE study_id = ? UNION SELECT judge FROM ratings WHERE study_id = ?", studyID,
		studyID).Scan(&names).Error
	return func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
	}, err
}

func add(tx *gorm.DB, judge *Judge) error {
	judges, err := store.Count(tx.Model(&Judge{}).Where("study_id = ?", judge.StudyID))
	if err != nil {
		return err
	}
	if judges >= maxJudges {
		return fault.Conflict.Errorf("a study takes at most %d judges: remove one first", maxJudges)
	}
	judge.ID = store.NewID()
	if err := tx.Create(judge).Error; err != nil {
		return err
	}
	return deal(tx, judge.StudyID)
}

// BySecret returns the judge whose link this is. A revoked link looks like one that never was.
func (p *Panel) BySecret(ctx context.Context, secret string) (*Judge, error) {
	missing := fault.NotFound.Errorf("this link does not work: it may be incomplete, or it was revoked or replaced. " +
		"Ask whoever invited you for a new one")
	return store.Take[Judge](p.studies.Reader(ctx).Where("secret_hash = ? AND active", store.HashSecret(secret)), missing)
}

// Own returns the judge that whoever is asking became by joining.
func (p *Panel) Own(ctx context.Context, studyID string) (*Judge, error) {
	missing := fault.NotFound.Errorf("you are not a judge of this study: start on its Judging tab")
	return store.Take[Judge](p.studies.Reader(ctx).
		Where("study_id = ? AND account = ? AND active", studyID, auth.Actor(ctx)),
		missing)
}

func (p *Panel) change(
	ctx context.Context, studyID, id string, work func(*gorm.DB, *Judge) error,
) (judge *Judge, err error) {
	err = p.studies.Change(ctx, studyID, func(tx studies.Tx) error {
		missing := fault.NotFound.Errorf("this study has no judge with the id %q", id)
		if judge, err = store.Take[Judge](tx.DB.Where("study_id = ? AND id = ?", studyID, id), missing); err != nil {
			return err
		}
		return work(tx.DB, judge)
	})
	return judge, err
}

// Renew gives an invited judge a new link, in place of one that was lost or revoked.
func (p *Panel) Renew(ctx context.Context, studyID, id string) (judge *Judge, secret string, err error) {
	judge, err = p.change(ctx, studyID, id, func(tx *gorm.DB, judge *Judge) error {
		if !judge.Invited() {
			return fault.Conflict.Errorf("%q judges as a member of the team, and needs no link", judge.Name)
		}
		secret = judge.newSecret()
		return tx.Save(judge).Error
	})
	return judge, secret, err
}

// Revoke stops a judge, and keeps their ratings.
func (p *Panel) Revoke(ctx context.Context, studyID, id string) (*Judge, error) {
	return p.change(ctx, studyID, id, func(tx *gorm.DB, judge *Judge) error {
		judge.SecretHash, judge.Active = nil, false
		return tx.Save(judge).Error
	})
}

// Remove deletes a judge and their ratings. A consensus that has been recorded stays.
func (p *Panel) Remove(ctx context.Context, studyID, id string) (*Judge, error) {
	return p.change(ctx, studyID, id, func(tx *gorm.DB, judge *Judge) error {
		if err := tx.Exec("DELETE FROM ratings WHERE study_id = ? AND judge = ?", studyID, judge.Name).Error; err != nil {
			return err
		}
		return tx.Delete(judge).Error
	})
}

// Admit returns the judge whose secret has come from an address, within the rate limits.
func (p *Panel) Admit(ctx context.Context, secret, address string) (*Judge, error) {
	judge, err := p.BySecret(ctx, secret)
	if fault.KindOf(err) == fault.NotFound {
		if wait := p.deadLinks.Take(address, time.Now()); wait > 0 {
			return nil, fault.Wait(wait, "too many links that do not work have come from your address")
		}
	}
	if err != nil {
		return nil, err
	}
	if wait := p.requests.Take(judge.ID, time.Now()); wait > 0 {
		return nil, fault.Wait(wait, "this link is being used too quickly")
	}
	return judge, nil
}
