package edits

// Example has one test of each kind, for a page to show.
const Example = `tests:
  - name: Plans
    expect: different
    template: ["Cancel my {plan} plan.", "Cancel my {other plan} plan."]
    words:
      plan: [Basic, Team, Business]
  - name: Synonyms
    expect: same
    replace: [[buy, purchase], [big, large]]
  - name: From tickets
    expect: different
    pairs:
      - ["How do I lock my card?", "How do I unlock my card?"]
`
