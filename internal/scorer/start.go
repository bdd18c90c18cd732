package scorer

import (
	"context"
	"errors"

	"parascope/internal/model"
)

// RunChildIfAsked serves and exits if this process was started as the scoring child.
func RunChildIfAsked() {}

// Start loads a model in a child process.
func Start(ctx context.Context, m *model.Model, cfg Config) (Scorer, error) {
	return nil, errors.New("models cannot be run yet")
}
