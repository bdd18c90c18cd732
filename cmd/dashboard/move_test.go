package main

import "testing"

func TestAPasswordInTheWrongPlaceIsNotShown(t *testing.T) {
	const address = "postgres://ada:hush@127.0.0.1/parascope"
	command(t, 2, `"postgres://ada:…@127.0.0.1/parascope"`, "move", address)
	command(t, 2, "postgres://ada:…@127.0.0.1/parascope", "user", "list", "--data-dir", address)
	command(t, 2, "name the PostgreSQL database", "move")
}
