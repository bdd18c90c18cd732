package importer

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

var (
	clockPattern = regexp.MustCompile(
		`(?i)T?(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\b\.?)?\s*(?:Z\b|(?:UTC|GMT)?([+-])(\d\d):?(\d\d)?\b)?`,
	)
	dateToken = regexp.MustCompile(`\d+|\pL+`)
	// Go knows only the abbreviations of the machine's own zone. Others count as UTC, which keeps the time between
	// submissions.
	zoneHours = map[string]int{
		"pst": -8, "pdt": -7, "mst": -7, "mdt": -6, "cst": -6, "cdt": -5, "est": -5, "edt": -4, "bst": 1, "cet": 1, "cest": 2,
		"eet": 2, "eest": 3, "msk": 3,
	}
)

// moment is a time as a cell writes it.
type moment struct {
	year, month, day int
	// twoWay is set where month and day are only the first and second number.
	twoWay   bool
	clock    time.Duration // since midnight, less the zone's offset
	hasClock bool
}

// at returns false for a date that the calendar lacks.
func (m moment) at(order string) (time.Time, bool) {
	if m.twoWay && order == DayFirst {
		m.month, m.day = m.day, m.month
	}
	date := time.Date(m.year, time.Month(m.month), m.day, 0, 0, 0, 0, time.UTC)
	return date.Add(m.clock), m.year >= 1900 && m.year < 9000 && int(date.Month()) == m.month && date.Day() == m.day
}

func momentOf(t time.Time) moment {
	t = t.UTC()
	return moment{
		year: t.Year(), month: int(t.Month()), day: t.Day(), clock: t.Sub(t.Truncate(24 * time.Hour)), hasClock: true,
	}
}

// parseMoment returns the zero moment, which is in no calendar, for a cell that holds no date.
func parseMoment(cell string) (m moment) {
	for _, layout := range []string{time.RFC3339, time.DateTime} {
		if t, err := time.Parse(layout, cell); err == nil {
			return momentOf(t)
		}
	}
	cell = prose.Tidy(plainForm(cell))
	if number, err := tabular.ParseNumber(cell); err == nil {
		return countedMoment(number)
	}
	clock := clockPattern.FindStringSubmatch(cell)
	if m.hasClock = clock != nil; m.hasClock {
		var ok bool
		if m.clock, ok = parseClock(clock); !ok {
			return moment{}
		}
		cell = strings.Replace(cell, clock[0], " ", 1)
	}
	var numbers []string
	for _, token := range dateToken.FindAllString(strings.ToLower(cell), -1) {
		if month := monthNamed(token); month > 0 {
			m.month = month
		} else if token[0] <= '9' {
			numbers = append(numbers, token)
		} else if m.hasClock && clock[5] == "" {
			m.clock -= time.Duration(zoneHours[token]) * time.Hour
		}
	}
	switch {
	case len(numbers) == 2 && m.month > 0 && len(numbers[0]) == 4:
		m.year, m.day = atoi(numbers[0]), atoi(numbers[1])
	case len(numbers) == 2 && m.month > 0:
		m.day, m.year = atoi(numbers[0]), atoi(numbers[1])
	case len(numbers) != 3 || m.month > 0:
		return moment{}
	case len(numbers[0]) == 4:
		m.year, m.month, m.day = atoi(numbers[0]), atoi(numbers[1]), atoi(numbers[2])
	default:
		m.month, m.day, m.year, m.twoWay = atoi(numbers[0]), atoi(numbers[1]), atoi(numbers[2]), true
	}
	if m.year < 100 {
		m.year += 2000
	}
	return m
}

func atoi(text string) int {
	number, _ := strconv.Atoi(text) // digits, or empty for 0
	return number
}

func parseClock(match []string) (time.Duration, bool) {
	hour, minute := atoi(match[1]), atoi(match[2])
	second, _ := tabular.ParseNumber(cmp.Or(match[3], "0"))
	valid := hour < 24 && minute < 60 && second < 61
	if half := strings.ToLower(match[4]); half != "" {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	offset := atoi(match[6])*60 + atoi(match[7])
	if match[5] == "-" {
		offset = -offset
	}
	return time.Duration(hour*60+minute-offset)*time.Minute + time.Duration(math.Round(second*1e6))*time.Microsecond, valid
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// countedMoment reads a spreadsheet's count of days, or seconds or milliseconds since 1970. Their ranges lie far apart.
func countedMoment(number float64) moment {
	const daysTo1970 = 25569
	switch {
	case number > 30_000 && number < 80_000:
		m := momentOf(time.UnixMilli(int64(math.Round((number - daysTo1970) * 86_400_000))))
		m.hasClock = m.clock != 0
		return m
	case number > 5e8 && number < 5e9:
		return momentOf(time.UnixMicro(int64(math.Round(number * 1e6))))
	case number > 5e11 && number < 5e12:
		return momentOf(time.UnixMilli(int64(number)))
	}
	return moment{}
}

// readTimes reads every cell of the columns of times, all with one order of day and month.
func (s *sheet) readTimes() (map[string]*time.Time, error) {
	var (
		moments              = map[string]moment{}
		only                 = map[string]bool{} // the orders that some date must have
		doubt                string
		hasClock, hasSeconds bool
		columns              = s.columnsOf(SubmittedAt, StartedAt)
	)
	for _, r := range s.rows {
		for _, at := range columns {
			cell := optional(r.Cell(at))
			if _, seen := moments[cell]; seen || cell == "" {
				continue
			}
			m := parseMoment(cell)
			moments[cell], hasClock, hasSeconds = m, hasClock || m.hasClock, hasSeconds || m.clock%time.Minute != 0
			_, byDay := m.at(DayFirst)
			_, byMonth := m.at(MonthFirst)
			only[DayFirst], only[MonthFirst] = only[DayFirst] || (byDay && !byMonth), only[MonthFirst] || (byMonth && !byDay)
			if doubt == "" && m.twoWay && m.day != m.month && byDay && byMonth {
				doubt = fmt.Sprintf("%q on line %d", cell, r.Line)
			}
		}
	}
	order := s.opts.Dates
	if s.isFrom(appen, appenAggregated) {
		order = cmp.Or(order, MonthFirst)
	}
	switch {
	case len(moments) > 0 && !hasClock:
		s.remark("%q holds no times of day, so it gives no time between submissions", s.columns[columns[0]].name)
		return nil, nil
	case only[DayFirst] && !only[MonthFirst]:
		order = DayFirst
	case only[MonthFirst] && !only[DayFirst]:
		order = MonthFirst
	case doubt != "" && order == "":
		return nil, s.ask(AskDates, "the date "+doubt+" can be read in two ways. Does the day or the month come first?",
			"Use --dates "+DayFirst+" or --dates "+MonthFirst+".", DayFirst, MonthFirst)
	}
	if !hasSeconds && len(moments) >= 10 && !s.has(Seconds) {
		s.remark("every time is a whole minute, as after saving from a spreadsheet, so the time between submissions is rough")
	}
	times := make(map[string]*time.Time, len(moments))
	for cell, m := range moments {
		if t, ok := m.at(order); ok {
			times[cell] = &t
		} else if t, ok := m.at(map[bool]string{true: MonthFirst, false: DayFirst}[order == DayFirst]); ok {
			times[cell] = &t // it can be read in no other way
		}
	}
	return times, nil
}
