package explore

import (
	"math"

	"parascope/internal/metrics"
)

// unit is what one row stands for.
type unit uint8

const (
	perPair unit = iota
	perOrder
	perSentence
)

// scored is a row's scores in one run, its own order first.
type scored struct {
	own, turned float64
	identical   float64 // of its first sentence
	threshold   float64
}

func (s scored) called() bool { return s.own > s.threshold }
func (s scored) flips() bool {
	return min(s.own, s.turned) <= s.threshold && max(s.own, s.turned) > s.threshold
}

func (s scored) margin() float64    { return s.own - s.identical }
func (s scored) asymmetry() float64 { return math.Abs(s.own - s.turned) }

// candidate is a row that may be listed.
type candidate struct {
	a, b        int32
	label       metrics.Label
	here, there scored // there is zero without a second run
}

func (c *candidate) right(s scored) bool {
	return c.label != metrics.Unlabelled && s.called() == (c.label == metrics.Paraphrase)
}

func (c *candidate) wrong(s scored) bool { return c.label != metrics.Unlabelled && !c.right(s) }

func (c *candidate) confidence() float64 { return math.Abs(c.here.own - c.here.threshold) }
func (c *candidate) change() float64     { return math.Abs(c.here.own - c.there.own) }
func (c *candidate) margin() float64     { return c.here.margin() }
func (c *candidate) asymmetry() float64  { return c.here.asymmetry() }

// outcome is one value of the outcome parameter.
type outcome struct {
	Choice
	subject  string // starts a description of its rows
	unit     unit
	holds    func(*candidate) bool
	severity func(*candidate) float64 // nil where no row is worse than another
}

func always(*candidate) bool { return true }

func verdict(label metrics.Label, called bool) func(*candidate) bool {
	return func(c *candidate) bool { return c.label == label && c.here.called() == called }
}

func overIdentical(label metrics.Label) func(*candidate) bool {
	return func(c *candidate) bool { return c.label == label && c.margin() > 0 }
}

const wrongOutcome = "wrong"

var outcomes = []outcome{
	{Choice{"all", "All pairs", false}, "Pairs", perPair, always, nil},
	{
		Choice{"right", "Right verdict", false}, "Pairs with the right verdict", perPair,
		func(c *candidate) bool { return c.right(c.here) }, nil,
	},
	{
		Choice{wrongOutcome, "Wrong verdict", false}, "Pairs with the wrong verdict", perPair,
		func(c *candidate) bool { return c.wrong(c.here) }, (*candidate).confidence,
	},
	{
		Choice{"true_positive", "True positives", false}, "Paraphrases that are called so", perPair,
		verdict(metrics.Paraphrase, true), nil,
	},
	{
		Choice{"false_positive", "False positives", false}, "Non-paraphrases that are called paraphrases", perPair,
		verdict(metrics.NotParaphrase, true), (*candidate).confidence,
	},
	{
		Choice{"false_negative", "False negatives", false}, "Paraphrases that are missed", perPair,
		verdict(metrics.Paraphrase, false), (*candidate).confidence,
	},
	{
		Choice{"true_negative", "True negatives", false}, "Non-paraphrases that are called so", perPair,
		verdict(metrics.NotParaphrase, false), nil,
	},
	{
		Choice{string(metrics.ReverseFlips), "Reverse flips", false}, "Pairs whose verdict flips", perPair,
		func(c *candidate) bool { return c.here.flips() }, (*candidate).asymmetry,
	},
	{
		Choice{string(metrics.IdenticalRejected), "Identical rejected", false},
		"Sentences not called a paraphrase of themselves", perSentence,
		func(c *candidate) bool { return !c.here.called() }, (*candidate).confidence,
	},
	{
		Choice{string(metrics.ParaphraseOverIdentical), "Paraphrase > identical", false},
		"Paraphrases that outscore the identical pair", perOrder,
		overIdentical(metrics.Paraphrase), (*candidate).margin,
	},
	{
		Choice{string(metrics.NonParaphraseOverIdentical), "Non-paraphrase > identical", false},
		"Non-paraphrases that outscore the identical pair", perOrder,
		overIdentical(metrics.NotParaphrase), (*candidate).margin,
	},
	{Choice{"both_orders", "All pairs, in both orders", false}, "Pairs in both orders", perOrder, always, nil},
	{
		Choice{"identical", "Each sentence with itself", false}, "Sentences paired with themselves", perSentence,
		always, func(c *candidate) float64 { return -c.here.own },
	},
	{
		Choice{"fixed", "Fixed", true}, "Pairs that were wrong and are now right", perPair,
		func(c *candidate) bool { return c.wrong(c.there) && c.right(c.here) }, (*candidate).change,
	},
	{
		Choice{"broken", "Broken", true}, "Pairs that were right and are now wrong", perPair,
		func(c *candidate) bool { return c.right(c.there) && c.wrong(c.here) }, (*candidate).change,
	},
	{
		Choice{"flip_fixed", "No longer flips", true}, "Pairs whose verdict no longer flips", perPair,
		func(c *candidate) bool { return c.there.flips() && !c.here.flips() },
		func(c *candidate) float64 { return c.there.asymmetry() },
	},
	{
		Choice{"flip_broken", "Now flips", true}, "Pairs whose verdict now flips", perPair,
		func(c *candidate) bool { return !c.there.flips() && c.here.flips() }, (*candidate).asymmetry,
	},
}

func (o *outcome) countsVerdicts() bool {
	return o.unit != perOrder && o.Value != "all" && o.Value != "identical"
}
