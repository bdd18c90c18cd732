package studydata

// ErasedPrompt takes the place of a prompt whose writer had their data erased.
const ErasedPrompt = "[erased]"

// Tree is an original sentence with all that grew from it in one condition.
type Tree struct {
	Original    string
	Branches    []*Node
	Size, Depth int
}

// Node is a paraphrase with those that had it as their prompt.
type Node struct {
	*Paraphrase
	Branches []*Node
	// Duplicate is set when the original, or an earlier paraphrase in the tree, says the same.
	Duplicate bool
	// Detached is set when its prompt was not the original, and is not in the tree. It then hangs from the original.
	Detached bool
}

// Chains names the conditions in which some paraphrase had another as its prompt.
func (s *Study) Chains() (conditions []string) {
	chained := map[string]bool{}
	for i := range s.Paraphrases {
		if p := &s.Paraphrases[i]; p.Depth > 1 || p.Parent > 0 {
			chained[p.Condition] = true
		}
	}
	for _, condition := range s.Conditions {
		if chained[condition.Name] {
			conditions = append(conditions, condition.Name)
		}
	}
	return conditions
}

// Trees arranges the paraphrases of a condition by their prompts. Trees and branches keep the order of the rows.
func Trees(paraphrases []Paraphrase, condition string) (trees []*Tree) {
	byOriginal, byNumber, said := map[string]*Tree{}, map[int]*Node{}, map[[2]string]bool{}
	var nodes []*Node
	for i := range paraphrases {
		if p := &paraphrases[i]; p.Condition == condition {
			wording := [2]string{p.Original, Fold(p.Text)}
			node := &Node{Paraphrase: p, Duplicate: said[wording] || wording[1] == Fold(p.Original)}
			said[wording], byNumber[p.Number], nodes = true, node, append(nodes, node)
		}
	}
	for _, node := range nodes {
		tree := byOriginal[node.Original]
		if tree == nil {
			tree = &Tree{Original: node.Original}
			byOriginal[node.Original], trees = tree, append(trees, tree)
		}
		tree.Size, tree.Depth = tree.Size+1, max(tree.Depth, node.Depth)
		// A file's depths and prompts may disagree. A parent that must be nearer the original rules out a circle.
		if parent := byNumber[node.Parent]; parent != nil && parent.Original == node.Original && parent.Depth < node.Depth {
			parent.Branches = append(parent.Branches, node)
		} else {
			node.Detached, tree.Branches = node.Prompt != node.Original, append(tree.Branches, node)
		}
	}
	return trees
}

// Wrong says whether the paraphrase was judged not to mean the same as the original.
func (n *Node) Wrong() bool { return n.Decided().Correct == No }

// Right says whether it was judged to.
func (n *Node) Right() bool { return n.Decided().Correct == Yes }
