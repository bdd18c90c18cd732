package crowdstats

import (
	"slices"
	"strconv"
)

// PublishedSource is the paper whose analysis this package carries out.
const PublishedSource = "Jiang, Kummerfeld and Lasecki (2017), " +
	"Understanding Task Design Trade-offs in Crowdsourced Paraphrase Collection"

// PublishedRow is a row of the paper's table, rounded as it was printed. Each condition had 200 paraphrases.
type PublishedRow struct {
	Name, Factor string
	Values       [columns]int // in the order of Keys: seconds, or a fraction times 100
	Daggers      []Key
}

// Text shows the row's figure in that column, with its † if the paper gave it one.
func (p PublishedRow) Text(key Key) string {
	if slices.Contains(p.Daggers, key) {
		return strconv.Itoa(p.Value(key)) + "†"
	}
	return strconv.Itoa(p.Value(key))
}

// Value returns the row's figure in that column.
func (p PublishedRow) Value(key Key) int { return p.Values[slices.Index(Keys, key)] }

// Published is the paper's table. These figures are quoted, never computed.
var Published = []PublishedRow{
	{"Baseline", "", [...]int{74, 97, 36, 99, 68}, nil},
	{"Lexical Examples", "Examples", [...]int{90, 98, 27, 93, 55}, []Key{Correct, PINCKey}},
	{"Mixed Examples", "Examples", [...]int{89, 96, 36, 87, 58}, []Key{Correct, Distinct, PINCKey}},
	{"No Examples", "Examples", [...]int{84, 96, 30, 95, 63}, nil},
	{"Novelty Bonus", "Incentive", [...]int{72, 96, 30, 99, 69}, nil},
	{"No Bonus", "Incentive", [...]int{78, 94, 28, 99, 66}, nil},
	{"One Paraphrase", "Workflow", [...]int{82, 89, 38, 96, 65}, nil},
	{"Chain", "Workflow", [...]int{68, 94, 25, 98, 74}, nil},
	{"Answers", "Workflow", [...]int{80, 94, 29, 96, 65}, nil},
	{"advising", "Domain", [...]int{78, 94, 31, 97, 70}, nil},
	{"geoquery", "Domain", [...]int{77, 85, 25, 94, 63}, []Key{Grammatical, Seconds}},
	{"wsj", "Domain", [...]int{68, 90, 61, 94, 38}, []Key{Seconds, Distinct, PINCKey}},
	{"ubuntu", "Domain", [...]int{56, 92, 44, 97, 67}, []Key{Correct}},
}
