package testenv

import "flag"

// SeedProperties makes a package's property tests try the same cases in every run. Call it from init.
// -rapid.seed=0 tries other cases.
func SeedProperties() {
	if err := flag.Set("rapid.seed", "20"); err != nil {
		panic(err)
	}
}
