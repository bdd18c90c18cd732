// Package team holds what the pages and the API both do to accounts, share links and the log of changes.
package team

import (
	"log/slog"

	"parascope/internal/auth"
	"parascope/internal/crowd/studies"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// Team acts for the sender of a request, and notes in the request's visit what it changed.
type Team struct {
	Keeper  *auth.Keeper
	Catalog *runs.Catalog
	Analyst *analysis.Analyst
	Studies *studies.Catalog
	Log     *slog.Logger
}
