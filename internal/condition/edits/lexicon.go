package edits

import (
	"maps"
	"slices"
	"strings"
)

// class is a set of facts about a token, so that one look-up serves every rule.
type class uint64

const (
	mark     class = 1 << iota
	capital        // has a capital anywhere
	digits         // has a digit anywhere
	accented       // has a character outside ASCII
	code           // a sign of a formula, program or address, where any character may matter
	english        // frequent in English and rare in its neighbours
	foreign
	grammar // no noun, name or full verb
	asking
	auxiliary
	pronoun
	preposition
	negative
	polar // reads badly, or means the same, once a negation comes or goes
	subordinating
	contractible
	common
	spelled
	counted
	measure // a date or a unit
	named
	directed
	comparative
	acting
	opposed
)

const (
	askingWords        = `what why how which who where when what's who's how's where's`
	auxiliaries        = `is are was were am do does did has have had can could will would should must may might shall ca wo`
	negatedAuxiliaries = `isn't aren't wasn't weren't don't doesn't didn't hasn't haven't hadn't can't cannot couldn't
		won't wouldn't shouldn't mustn't ain't dont doesnt didnt isnt cant wont`
	pronouns     = `i you he she it we they`
	prepositions = `in on at of for to from with by without into over about after before during through under between
		against using via since as than`
	determiners = `the a an this that these those my your his her its our their some any each every all`
)

var lexicon = func() map[string]class {
	all := map[string]class{}
	add := func(c class, lists ...string) {
		for _, word := range strings.Fields(strings.ToLower(strings.Join(lists, " "))) {
			all[word] |= c
		}
	}
	add(code, "= { } \\ ^ < > | ` * http https")
	add(english, askingWords, negatedAuxiliaries, `the of and to is are were be been has have had does did can could
		would should with from that this these those you your he she it its they their his our my not for at by or if
		than about after before there said says get best some any between without into n't i'm it's out up more
		people make good way new please need in on`)
	add(foreign, `el los las una unos por para que qué cómo es está del y le les une des est et dans pour pas je vous il
		du au sur avec der das und ist nicht ein eine ich sie mit zu für auf wie het een niet ik zijn voor dat di che
		non sono è não uma você och att är jag det og er ikke jest nie się yang dan hai kya ka ki ke de la en`)
	add(grammar, askingWords, auxiliaries, negatedAuxiliaries, pronouns, prepositions, determiners, `and or but if so
		not no be been being me him us them there here while because although though also then now i'm i've i'd i'll
		it's one both such other many much more most`)
	add(asking, askingWords)
	add(auxiliary, auxiliaries, negatedAuxiliaries)
	add(pronoun, pronouns)
	add(preposition, prepositions)
	add(negative, negatedAuxiliaries, `not n't no never none nobody nothing nowhere neither nor without`)
	add(polar, `any anyone anything anybody anywhere anymore ever yet either even only just until but whether unless
		hardly barely scarcely rarely necessarily although though despite some several still already too matter`)
	add(subordinating, `if that which who whom whose what when where while because since how why as after before once`)
	add(contractible, negatedAuxiliaries, `not n't am are is will 'm 're 've 'll 's`, keys(expansions))
	add(common, commonWords)
	add(spelled, keys(numberValues))
	add(counted, countedThings)
	add(measure, weekdays, months, keys(otherUnits))
	add(named, keys(namesByFirstWord), menNames, womenNames, "mr mrs ms dr")
	add(directed, directedWords)
	add(comparative, comparatives)
	add(acting, oneWayVerbs, influences)
	add(opposed, keys(antonyms))
	return all
}()

func keys[V any](m map[string]V) string { return strings.Join(slices.Collect(maps.Keys(m)), " ") }

// table reads entries of the form "a>b", which go one way, and "a=b", which go both. A _ stands for a space.
func table(entries string) map[string]string {
	all := map[string]string{}
	for _, entry := range strings.Fields(entries) {
		entry = strings.ReplaceAll(entry, "_", " ")
		if a, b, both := strings.Cut(entry, "="); both {
			all[a], all[b] = b, a
		} else {
			a, b, _ = strings.Cut(entry, ">")
			all[a] = b
		}
	}
	return all
}
