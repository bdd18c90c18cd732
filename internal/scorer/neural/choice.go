package neural

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"parascope/internal/base/host"
	"parascope/internal/model"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/cpu"
	"parascope/internal/scorer/neural/ortlib"
)

// choice is one that a measurement makes once for a CPU. It is kept in the user's cache, since another answer would
// round differently, and so reuse no score.
type choice struct {
	name    string
	options []string

	mu   sync.Mutex
	made string
}

var (
	engineChoice = &choice{name: "engine", options: []string{scorer.EngineBuiltin, scorer.EngineONNXRuntime}}
	wayChoices   = map[bool]*choice{
		false: {name: "fp32", options: cpu.Ways(false)}, true: {name: "int8", options: cpu.Ways(true)},
	}
)

// get calls measure unless an answer is kept. An answer that is none of the options is not kept.
func (c *choice) get(measure func() string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made == "" {
		c.made = c.kept()
	}
	if c.made != "" {
		return c.made
	}
	answer := measure()
	// Another process may have kept its own answer meanwhile.
	if c.made = c.kept(); c.made == "" && slices.Contains(c.options, answer) {
		c.made = answer
		if path := c.path(); path != "" && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
			_ = os.WriteFile(path, []byte(answer), 0o644) // or else the next process measures again
		}
	}
	return c.made
}

func (c *choice) kept() string {
	if answer, _ := os.ReadFile(c.path()); slices.Contains(c.options, string(answer)) {
		return string(answer)
	}
	return ""
}

// path is empty for a user without a cache folder.
func (c *choice) path() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	key := sha256.Sum256(fmt.Append(nil, host.Processor(), c.options, cpu.Version, ortlib.Version))
	return filepath.Join(cache, "parascope", "choices", fmt.Sprintf("%s-%x", c.name, key[:8]))
}

// chooseWay returns the way to multiply that is wanted, if this CPU has it, and otherwise its fastest.
func chooseWay(inInt8 bool, wanted string) string {
	c := wayChoices[inInt8]
	switch {
	case slices.Contains(c.options, wanted):
		return wanted
	case len(c.options) == 1:
		return c.options[0]
	}
	return c.get(func() string { return cpu.FastestWay(inInt8) })
}

// chooseEngine returns the engine for a safetensors model in fp32 on the CPU, or "" if race had to settle it and could
// not. Naming a library is asking for ONNX Runtime. The built-in engine runs the opening tokens of all inputs only
// once, which soon outweighs any other difference.
func chooseEngine(cfg scorer.Config, openingTokens int, race func() string) string {
	switch {
	case cfg.Engine == scorer.EngineBuiltin:
		return cfg.Engine
	case cfg.Engine == scorer.EngineONNXRuntime || cfg.ORTLib != "" || cpu.Check() != nil:
		return scorer.EngineONNXRuntime
	case openingTokens >= 8 || cpu.BeatsONNXRuntime(chooseWay(false, "")):
		return scorer.EngineBuiltin
	}
	return engineChoice.get(race)
}

// raceEngines returns the engine that scores a seeded model sooner on one core, or "" if either cannot run.
func raceEngines(ctx context.Context, cfg scorer.Config) (winner string) {
	library, err := ortlib.Find(ctx, ortlib.Options{Notify: cfg.Notify})
	if err != nil {
		return ""
	}
	sentences, inputs := seededPairs(16)
	err = seededModel{layers: 6, width: 384}.use(func(m *model.Model) error {
		builtin, err := launchBuiltin(ctx, m, scorer.Config{Threads: 1, Limits: cfg.Limits}, "")
		if err != nil {
			return err
		}
		defer builtin.Close()
		other, err := launch(ctx, m, loadRequest{Library: library, Threads: 1}, "", cfg.Limits)
		if err != nil {
			return err
		}
		defer other.Close()
		least := time.Hour
		for _, s := range slices.Repeat([]*loadedModel{builtin, other}, 5) {
			began := time.Now()
			if _, err := s.Score(ctx, sentences, inputs); err != nil {
				return err
			}
			if took := time.Since(began); took < least {
				winner, least = s.info.Engine, took
			}
		}
		return nil
	})
	if err != nil {
		return ""
	}
	return winner
}
