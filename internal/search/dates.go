package search

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// ParseDate returns the local start of a year, month, day or minute, written
// as 2026, 2026-10, 2026-10-21 or 2026-10-21T17:22. It also takes RFC 3339.
func ParseDate(s string) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2006-1", "2006", "2006-1-2T15:04", "2006-1-2T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.Replace(s, " ", "T", 1), time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date such as 2026-10-21 or 2026-10", s)
}

// A message's date is indexed in each of the ways that a question may name it,
// as tokens that no word can be. These are their layouts.
const (
	yearLayout  = "§2006"
	monthLayout = "§m01"
	dayLayout   = "§m01d02"
	ofYear      = "y2006" // after a month or a day
)

func dateTokens(t time.Time) string {
	return t.Local().Format(yearLayout + " " + monthLayout + " " + monthLayout + ofYear + " " + dayLayout + " " + dayLayout + ofYear)
}

// namedDate matches "8 May 2023", "May 8th, 2023", "May 2023", "May", "2023"
// and "2023-05-08".
var namedDate = sync.OnceValue(func() *regexp.Regexp {
	const day = `(\d\d?)(?:st|nd|rd|th)?`
	const month = `(january|february|march|april|may|june|july|august|september|october|november|december)`
	return regexp.MustCompile(`(?i)\b(?:(?:` + day + ` (?:of )?)?` + month + `(?: ` + day + `)?(?:,? ?(\d{4}))?` +
		`|((?:19|20)\d\d)(-\d\d-\d\d)?)\b`)
})

// toldWithin is how many days later people still speak of what happened on a day.
const toldWithin = 7

// dateTerms returns terms for the first date that a question names, which match
// the messages of that time.
func dateTerms(text string) []term {
	for _, m := range namedDate().FindAllStringSubmatch(text, -1) {
		day, month, year, loneYear, monthAndDay := m[1]+m[3], m[2], m[4], m[5], m[6]
		if date, err := time.ParseInLocation(time.DateOnly, loneYear+monthAndDay, time.Local); err == nil {
			return dayTerms(date, dayLayout+ofYear)
		}
		if loneYear != "" {
			return []term{{match: "§" + loneYear, boost: 1}}
		}
		if m[0] == "may" || m[0] == "march" { // verbs
			continue
		}
		layout, named, inYear := "January", month, ""
		if year != "" {
			layout, named, inYear = layout+" 2006", named+" "+year, ofYear
		}
		if date, err := time.ParseInLocation(layout+" 2", named+" "+day, time.Local); err == nil {
			return dayTerms(date, dayLayout+inYear)
		}
		if date, err := time.Parse(layout, named); err == nil {
			return []term{{match: date.Format(monthLayout + inYear), boost: 1}}
		}
	}
	return nil
}

// dayTerms returns a term for the day, and one for it with the days after.
func dayTerms(date time.Time, layout string) []term {
	var days []string
	for i := range toldWithin + 1 {
		days = append(days, date.AddDate(0, 0, i).Format(layout))
	}
	return []term{{match: days[0], boost: 0.5}, {match: strings.Join(days, " OR "), boost: 1}}
}
