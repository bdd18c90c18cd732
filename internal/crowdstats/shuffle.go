package crowdstats

import "parascope/internal/base/stats"

// shuffle deals units of paraphrases between a condition and the baseline, 64 times at once.
type shuffle struct {
	strata []stratum
	units  [][]*row
	// sides has a word for each unit, with a lane's bit set where that deal gave the unit to the condition.
	sides []uint64

	single   []int32   // the unit of each paraphrase that has no duplicate on either side
	repeated [][]int32 // for each other text, the units of its copies
	copies   int       // in all of repeated
	words    [3][]uint64
}

// stratum is a stretch of units that are dealt among themselves. The condition has, and gets, so many.
type stratum struct{ size, own int }

// addStratum takes units of which the first so many are the condition's.
func (s *shuffle) addStratum(units [][]*row, own int) {
	s.strata = append(s.strata, stratum{len(units), own})
	s.units = append(s.units, units...)
}

// run calls count after each deal, with the number of lanes that are wanted of it.
func (s *shuffle) run(seed uint64, count func(lanes int)) {
	s.findDuplicates()
	s.sides = make([]uint64, len(s.units))
	random := stats.Random(stats.Mix(seed))
	for left := Permutations; left > 0; left -= stats.Lanes {
		sides := s.sides
		for _, stratum := range s.strata {
			random.Choose(sides[:stratum.size], stratum.own)
			sides = sides[stratum.size:]
		}
		count(min(left, stats.Lanes))
	}
}

func (s *shuffle) findDuplicates() {
	copies := map[uint64]int{}
	for _, rows := range s.units {
		for _, r := range rows {
			copies[r.text]++
		}
	}
	places := map[uint64]int{}
	for unit, rows := range s.units {
		for _, r := range rows {
			if copies[r.text] == 1 {
				s.single = append(s.single, int32(unit))
				continue
			}
			place, known := places[r.text]
			if !known {
				place, places[r.text] = len(s.repeated), len(s.repeated)
				s.repeated = append(s.repeated, nil)
			}
			s.repeated[place] = append(s.repeated[place], int32(unit))
			s.copies++
		}
	}
}

// countTexts counts the current deal of each lane.
func (s *shuffle) countTexts() (counts [stats.Lanes]textCounts) {
	words := s.words[0][:0]
	for _, unit := range s.single {
		words = append(words, s.sides[unit])
	}
	single := stats.CountLanes(words)

	words, inOwn, inBase := words[:0], s.words[1][:0], s.words[2][:0]
	for _, units := range s.repeated {
		var own, base uint64
		for _, unit := range units {
			side := s.sides[unit]
			words, own, base = append(words, side), own|side, base|^side
		}
		inOwn, inBase = append(inOwn, own), append(inBase, base)
	}
	s.words = [3][]uint64{words, inOwn, inBase}
	copies, ownTexts, baseTexts := stats.CountLanes(words), stats.CountLanes(inOwn), stats.CountLanes(inBase)

	for lane := range counts {
		others := len(s.single) - single[lane]
		counts[lane] = textCounts{
			int32(single[lane] + ownTexts[lane]), int32(single[lane] + copies[lane]),
			int32(others + baseTexts[lane]), int32(others + s.copies - copies[lane]),
		}
	}
	return counts
}
