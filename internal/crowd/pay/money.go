package pay

import (
	"fmt"

	"parascope/internal/base/prose"
)

var symbols = map[string]string{"": "$", "USD": "$", "GBP": "£", "EUR": "€"}

// Money shows an amount that is not negative to a reader, as "$1,234.50". The currency is an ISO 4217 code.
func Money(cents int, currency string) string {
	symbol, known := symbols[currency]
	if !known {
		symbol = currency + "\u00a0"
	}
	return fmt.Sprintf("%s%s.%02d", symbol, prose.Count(cents/100), cents%100)
}

// Decimal writes an amount that is not negative as platforms read it: "1234.50".
func Decimal(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
