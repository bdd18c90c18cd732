package fieldwork

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parascope/internal/base/prose"
	"parascope/internal/crowd/design"
)

// TurnedBack says what a worker should mend. Nothing of the answer was stored.
// It never depends on what other workers wrote, beyond the taboo words shown, so that it cannot reveal a match.
type TurnedBack struct {
	Desk *Desk
	// Texts and Checks hold a message for each box and each attention check, empty where all is well.
	Texts, Checks []string
}

func (t *TurnedBack) Error() string {
	return "the answer is turned back: " + design.Line(strings.Join(slices.Concat(t.Texts, t.Checks), " "))
}

// wording is equal for sentences that differ only in letter case, spacing and punctuation.
func wording(text string) string { return prose.Only(text, unicode.L, unicode.N, unicode.M) }

// review returns nil for an answer that can be stored.
func (d *Desk) review(answer Answer, own []written) *TurnedBack {
	back := &TurnedBack{Desk: d, Texts: make([]string, d.Condition.PerPrompt), Checks: make([]string, len(d.Checks()))}
	said := map[string]string{}
	for _, earlier := range own {
		said[wording(earlier.Text)] = "You wrote this one earlier. Please find another way to say it."
	}
	said[wording(d.Original())] = "This is the sentence that the one above " +
		"was made from. Please find another way to say it."
	said[wording(d.Lease.Shown)] = "This is the same as the sentence above. Please say it in different words."
	said[""] = "Please write a sentence here."

	for i := range back.Texts {
		text := ""
		if i < len(answer.Texts) {
			text = answer.Texts[i]
		}
		if length := utf8.RuneCountInString(text); length > design.MaxSentence {
			back.Texts[i] = fmt.Sprintf("This has %d characters, and there is room for %d. Please shorten it.",
				length, design.MaxSentence)
		} else if used := design.TabooIn(text, d.Lease.Taboo); len(used) > 0 {
			back.Texts[i] = "Please say it without " + prose.And(prose.Quoted(used)) + "."
		} else if back.Texts[i] = said[wording(text)]; back.Texts[i] == "" {
			said[wording(text)] = "This is the same as another of your versions. Please make each one different."
		}
	}
	if len(answer.Texts) > len(back.Texts) {
		back.Texts[0] = fmt.Sprintf("More versions arrived than the %d asked for. Please send this page again.",
			len(back.Texts))
	}
	for i, check := range d.Checks() {
		if i >= len(answer.Checks) || !slices.Contains(check.Choices, answer.Checks[i]) {
			back.Checks[i] = "Please choose one."
		}
	}
	if strings.Join(slices.Concat(back.Texts, back.Checks), "") == "" {
		return nil
	}
	return back
}
