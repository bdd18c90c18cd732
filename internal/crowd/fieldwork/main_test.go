package fieldwork

import (
	"errors"
	"flag"
	"log"
	"testing"
)

// TestMain seeds the property tests, and keeps them short: each case is a whole study in a real database.
// -rapid.seed=0 tries other cases.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "20"), flag.Set("rapid.checks", "40")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
