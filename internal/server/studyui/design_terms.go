package studyui

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/pay"
	"parascope/internal/server/site"
)

func termsFields(d *design.Design, _ string) (url.Values, error) {
	fields := fieldsOf("title", d.Title, "consent", d.Consent, "quota", d.Quota, "lease", d.LeaseSeconds, "quick",
		d.QuickSeconds,
		"currency", d.Pay.Currency, "pay", pay.Decimal(d.Pay.ParaphraseCents), "bonus", pay.Decimal(d.Pay.BonusCents),
		"reward", pay.Decimal(d.Pay.RewardCents), "wage", pay.Decimal(d.Pay.HourlyWageCents), "fee", d.Pay.FeePercent)
	for _, check := range d.Checks {
		addFields(fields, "check_question", check.Question, "check_choices", strings.Join(check.Choices, "\n"),
			"check_answer", check.Answer)
	}
	return fields, nil
}

func editTerms(d *design.Design, _ string, form *formValues) {
	d.Title, d.Consent, d.Checks = form.Get("title"), form.Get("consent"), nil
	d.Quota = form.whole("quota", "the number of paraphrases to collect of each prompt", 1)
	d.LeaseSeconds = form.whole("lease", "the time that a prompt is kept", 1)
	d.QuickSeconds = form.whole("quick", "the time of a quick answer", 1)
	d.Pay = design.Pay{
		Currency: form.Get("currency"), ParaphraseCents: form.cents("pay", "the pay for a paraphrase"),
		BonusCents:  form.cents("bonus", "the bonus"),
		RewardCents: form.cents("reward", "the platform's reward"), HourlyWageCents: form.cents("wage", "the hourly wage"),
		FeePercent: form.whole("fee", "the platform's fee", 0),
	}
	for row, question := range form.Values["check_question"] {
		check := design.Check{
			Question: question, Choices: site.NonEmpty(strings.Split(form.at("check_choices", row), "\n")),
			Answer: form.at("check_answer", row),
		}
		if strings.TrimSpace(check.Question+check.Answer) != "" || len(check.Choices) > 0 {
			d.Checks = append(d.Checks, check)
		}
	}
}

func recruitingFields(d *design.Design, _ string) (url.Values, error) {
	r := d.Recruiting
	return fieldsOf("platform", r.Platform, "code", r.CompletionCode, "allowed", strings.Join(r.Allowed, "\n"), "stand_in",
		r.StandIn), nil
}

func (ui *Pages) saveRecruiting(c *gin.Context, f designFrame) (url.Values, string, error) {
	fields := c.Request.PostForm
	recruiting := design.Recruiting{
		Platform: design.Platform(fields.Get("platform")), CompletionCode: fields.Get("code"),
		StandIn: fields.Get("stand_in"),
	}
	// A name may hold a comma or a space, but a platform's id does not, and platforms list theirs with commas.
	separators := "\r\n"
	if cmp.Or(recruiting.Platform, f.Design.Recruiting.Platform) != design.Link {
		separators += ",; \t"
	}
	recruiting.Allowed = strings.FieldsFunc(fields.Get("allowed"), func(r rune) bool {
		return strings.ContainsRune(separators, r)
	})
	_, err := ui.Crowd.Field.Recruit(c.Request.Context(), f.Study.ID, recruiting)
	return fields, f.Link("/design") + "#recruiting", err
}
