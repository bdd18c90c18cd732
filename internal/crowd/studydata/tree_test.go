package studydata

import (
	"fmt"
	"testing"
)

func outline(nodes []*Node) (text string) {
	for _, node := range nodes {
		text += fmt.Sprintf("(%s%s%s%s)", node.Text, map[bool]string{true: "="}[node.Duplicate],
			map[bool]string{true: "?"}[node.Detached], outline(node.Branches))
	}
	return text
}

func TestTreesHoldEveryParaphraseOfTheirConditionOnce(t *testing.T) {
	trees := Trees([]Paraphrase{
		// A file may list it first.
		{Number: 1, Condition: "Chain", Original: "o", Prompt: "a", Text: "b", Depth: 2, Parent: 2},
		{Number: 2, Condition: "Chain", Original: "o", Prompt: "o", Text: "a", Depth: 1},
		{Number: 3, Condition: "Other", Original: "o", Prompt: "o", Text: "c", Depth: 1},
		{Number: 5, Condition: "Chain", Original: "o", Prompt: "b", Text: "A", Depth: 3, Parent: 1},
		{Number: 6, Condition: "Chain", Original: "o", Prompt: ErasedPrompt, Text: "O", Depth: 2},
		{Number: 7, Condition: "Chain", Original: "circle", Prompt: "y", Text: "x", Parent: 8},
		{Number: 8, Condition: "Chain", Original: "circle", Prompt: "x", Text: "y", Parent: 7},
	}, "Chain")
	var got string
	for _, tree := range trees {
		got += fmt.Sprintf("%s %d %d %s; ", tree.Original, tree.Size, tree.Depth, outline(tree.Branches))
	}
	if want := "o 4 3 (a(b(A=)))(O=?); circle 2 0 (x?)(y?); "; got != want {
		t.Errorf("got %s", got)
	}
}
