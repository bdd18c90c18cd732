package tokenizer

import (
	"runtime"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

// eachKind runs a benchmark on the folder of a published tokenizer of each kind.
func eachKind(b *testing.B, run func(b *testing.B, dir string, tok *Tokenizer)) {
	for _, model := range []string{
		"cross-encoder/ms-marco-MiniLM-L6-v2", "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base",
	} {
		c := findCase(b, "real", model+" "+tokenizerFile)
		b.Run(c.Kind, func(b *testing.B) {
			dir := c.gather(b).write(b)
			tok, err := Load(dir)
			testenv.Check(b, err)
			b.ReportAllocs()
			run(b, dir, tok)
		})
	}
}

func liveMegabytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

func BenchmarkLoad(b *testing.B) {
	eachKind(b, func(b *testing.B, dir string, first *Tokenizer) {
		before := liveMegabytes()
		var tok *Tokenizer
		for b.Loop() {
			tok, _ = Load(dir)
		}
		b.ReportMetric(liveMegabytes()-before, "MB-kept")
		runtime.KeepAlive([]*Tokenizer{first, tok})
	})
}

// BenchmarkSentence takes the sentences of the MRPC test set in turn.
func BenchmarkSentence(b *testing.B) {
	sentences := sharedSentences(b, sharedFiles[0])
	eachKind(b, func(b *testing.B, _ string, tok *Tokenizer) {
		for i := 0; b.Loop(); i++ {
			tok.Tokens(sentences[i%len(sentences)])
		}
	})
}

func BenchmarkMegabyteWord(b *testing.B) {
	word := strings.Repeat("paraphrase", 100_000)
	eachKind(b, func(b *testing.B, _ string, tok *Tokenizer) {
		for b.Loop() {
			tok.Tokens(word)
		}
	})
}
