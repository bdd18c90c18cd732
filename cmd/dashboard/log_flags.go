package main

import (
	"io"
	"log/slog"

	"github.com/spf13/pflag"
)

type logFlags struct {
	logFormat, logLevel choice
}

func (f *logFlags) addLog(flags *pflag.FlagSet) {
	f.logFormat = choice{"text", []string{"text", "json"}}
	f.logLevel = choice{"info", []string{"debug", "info", "warn", "error"}}
	flags.Var(&f.logFormat, "log-format", "how the log is written to standard error")
	flags.Var(&f.logLevel, "log-level", "the least that is logged; warn leaves out requests that succeed")
}

func (f *logFlags) newLog(w io.Writer) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(f.logLevel.value)) // the flag takes only slog's own names
	options := &slog.HandlerOptions{Level: level}
	if f.logFormat.value == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
