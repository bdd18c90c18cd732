package drift

import (
	"flag"
	"log"
	"testing"
)

// TestMain seeds the property tests. -rapid.seed=0 tries other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "20"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
