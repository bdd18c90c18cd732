package edits

import (
	"slices"
	"strings"
)

// A name is exchanged within its group, in which no two are the same thing or lie one inside the other.
var nameGroups = []string{
	`India China Japan Germany France Italy Spain Canada Australia Brazil Mexico Russia Pakistan Iraq Iran Israel Egypt
	Nigeria Kenya Indonesia Vietnam Thailand Sweden Norway Poland Greece Ireland Britain Syria Afghanistan Liberia
	Switzerland Argentina Malaysia Nepal Bangladesh Portugal North_Korea South_Africa Saudi_Arabia New_Zealand`,
	`London Paris Berlin Tokyo Beijing Moscow Madrid Rome Toronto Sydney Chicago Boston Seattle Houston Atlanta Miami
	Denver Dallas Delhi Mumbai Bangalore Chennai Hyderabad Pune Kolkata Dubai Baghdad Cairo Los_Angeles San_Francisco
	New_York`,
	`California Texas Florida Ohio Michigan Arizona Oregon Colorado Alabama Illinois Pennsylvania Massachusetts Nevada
	Utah Alaska Hawaii Kentucky Missouri New_Jersey`,
	`Europe Asia Africa South_America`,
	`Donald_Trump Barack_Obama Narendra_Modi Vladimir_Putin Albert_Einstein Bill_Gates Steve_Jobs Elon_Musk Tony_Blair`,
	`Trump Obama Modi Putin Einstein Bush Blair Churchill`,
}

const (
	menNames = `John James Robert Michael David Richard Joseph Thomas Charles Daniel Paul Peter Steven Stephen Andrew
		Kevin Brian Edward Jeffrey Eric Larry Tom Jim Mike Bob Joe Tim Gary Greg Scott`
	womenNames = `Mary Jennifer Linda Susan Sarah Karen Nancy Lisa Laura Emily Anna Maria Julie Jane Alice Hillary`
)

type knownName struct {
	words, group []string
}

var namesByFirstWord = func() map[string][]knownName {
	all := map[string][]knownName{}
	for _, list := range nameGroups {
		group := strings.Fields(list)
		for i := range group {
			group[i] = strings.ReplaceAll(group[i], "_", " ")
			words := strings.Fields(strings.ToLower(group[i]))
			all[words[0]] = append(all[words[0]], knownName{words, group})
		}
	}
	return all
}()

// proper says whether a token may be part of a name.
func (t token) proper() bool { return t.is(capital) && !t.is(grammar) }

func changeName(s *sentence) string {
	if s.mentions("like", "example", "e.g", "such", "etc") {
		return ""
	}
	return s.anywhere(named, func(i int) string {
		first, last, others := nameAt(s, i)
		if others == nil || !s.tokens[i].is(capital) || s.at(last+1).proper() || s.at(first-1).in("the", "a", "an") {
			return ""
		}
		if s.aside(i) || s.at(last+1).in("(") {
			return ""
		}
		other := others[s.pick(len(others))]
		if strings.Contains(strings.ToLower(s.text), strings.ToLower(other)) ||
			strings.Count(s.text, s.tokens[last].text) > 1 {
			return ""
		}
		return s.replace(first, last, other)
	})
}

var (
	men, women = strings.Fields(menNames), strings.Fields(womenNames)
	otherMen   = []string{"Martin Keller", "Victor Alvarez", "Samuel Okafor", "Henry Lindqvist", "Omar Haddad"}
	otherWomen = []string{"Helen Keane", "Clara Alvarez", "Grace Okafor", "Ingrid Lindqvist", "Leila Haddad"}
	surnames   = []string{"Keller", "Alvarez", "Okafor", "Lindqvist", "Haddad"}
)

// nameAt finds the name that token i begins or announces, and those that could stand in its place.
func nameAt(s *sentence, i int) (first, last int, others []string) {
	t := s.tokens[i]
	for _, known := range namesByFirstWord[t.lower] {
		last = i + len(known.words) - 1
		// "Paris, Texas" and "New Delhi" are parts of longer names.
		longer := s.at(i-1).proper() || s.at(i-1).in(",") && s.at(i-2).proper() ||
			s.at(last+1).in(",") && s.at(last+2).proper() || s.at(i-1).in("of") && s.at(i-2).proper()
		if s.at(last).lower == known.words[len(known.words)-1] && !longer {
			return i, last, known.group
		}
	}
	surname := func(at int) bool {
		word := s.at(at)
		return word.proper() && len(word.text) > 2 && !strings.Contains(word.lower, "'") &&
			!word.in("university", "college", "street", "school", "hospital", "center", "county")
	}
	switch {
	case t.in("mr", "mrs", "ms", "dr") && s.at(i+1).in(".") && surname(i+2):
		return i + 2, i + 2, surnames
	case t.in("mr", "mrs") && surname(i+1):
		return i + 1, i + 1, surnames
	case slices.Contains(men, t.text) && surname(i+1):
		return i, i + 1, otherMen
	case slices.Contains(women, t.text) && surname(i+1):
		return i, i + 1, otherWomen
	}
	return 0, 0, nil
}
