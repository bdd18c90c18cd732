package dataset

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"hash/crc32"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/dataset/tabular"
	"parascope/internal/testenv"
)

func encode(t rapid.TB, d *Dataset) []byte {
	t.Helper()
	var stored bytes.Buffer
	testenv.Check(t, d.Encode(&stored))
	return stored.Bytes()
}

// checkInvariants holds a dataset to what its type promises, and to surviving storage.
func checkInvariants(t rapid.TB, d *Dataset) {
	t.Helper()
	var used []string
	for _, pair := range d.Pairs {
		for _, sentence := range []string{d.Sentences[pair.A], d.Sentences[pair.B]} {
			if sentence == "" || sentence != strings.TrimSpace(sentence) {
				t.Fatalf("the sentence %q is not trimmed text", sentence)
			}
			if !slices.Contains(used, sentence) {
				used = append(used, sentence)
			}
		}
	}
	if !slices.Equal(used, d.Sentences) {
		t.Fatalf("the sentences are %q, but in order of first use %q", d.Sentences, used)
	}
	decoded, err := Decode(bytes.NewReader(encode(t, d)))
	if err != nil || fmt.Sprintf("%+v", decoded) != fmt.Sprintf("%+v", d) {
		t.Fatalf("stored  %+v\ndecoded %+v, %v", d, decoded, err)
	}
}

func TestConcatEqualsReadingOneFile(t *testing.T) {
	sentence := rapid.StringMatching(`[A-C]( [é"x,;]){0,2}\.`)
	row := rapid.Custom(func(t *rapid.T) []string {
		return []string{sentence.Draw(t, "a"), sentence.Draw(t, "b"), rapid.SampledFrom([]string{"0", "1", ""}).
			Draw(t, "label"), sentence.Draw(t, "topic")}
	})
	read := func(rows [][]string) *Dataset {
		var file strings.Builder
		testenv.Check(t, csv.NewWriter(&file).WriteAll(append([][]string{{"s1", "s2", "label", "topic"}}, rows...)))
		return mustRead(t, file.String(), Options{Unlabelled: []string{Blank}})
	}
	rapid.Check(t, func(t *rapid.T) {
		first, second := rapid.SliceOfN(row, 1, 8).Draw(t, "first"), rapid.SliceOfN(row, 1, 8).Draw(t, "second")
		joined, whole := Concat(read(first), read(second)), read(slices.Concat(first, second))
		checkInvariants(t, joined)
		checkInvariants(t, whole)
		if joined.Hash() != whole.Hash() || !reflect.DeepEqual(joined.Extra, whole.Extra) ||
			!slices.Equal(joined.Warnings, whole.Warnings) {
			t.Fatalf("joined %+v\nwhole  %+v", joined, whole)
		}
	})
}

func TestConcatKeepsPartsSkipsAndExtraColumns(t *testing.T) {
	d := Concat(
		mustRead(t, "id,s1,s2,label\n7,A,B,1\n8,A,,1\n", Options{Name: "one", SkipBadRows: true}),
		mustRead(t, "s1,s2,label,topic\nB,C,0,pets\nC,D,0,\n", Options{Name: "two"}))
	if want := []Part{{"one", 1}, {"two", 2}}; !slices.Equal(d.Parts, want) || len(d.Skipped) != 1 ||
		d.Skipped[0].File != "one" {
		t.Errorf("got parts %v and skips %v", d.Parts, d.Skipped)
	}
	var extra []string
	for _, column := range d.Extra {
		extra = append(extra, column.Name, column.Value(0), column.Value(1), column.Value(2))
	}
	if want := []string{"id", "7", "", "", "topic", "", "pets", ""}; !slices.Equal(extra, want) {
		t.Errorf("got %q, want %q", extra, want)
	}
	if len(d.Warnings) != 1 || !strings.HasPrefix(d.Warnings[0], "one: 1 row") {
		t.Errorf("want only the warning about the first file's skipped row, got %q", d.Warnings)
	}
}

func TestHashIsAsDocumented(t *testing.T) {
	d := mustRead(t, "s1,s2,label,id\nA,é,1,7\nA,BB,,8\n", Options{Unlabelled: []string{Blank}})
	want := fmt.Sprintf("%x",
		sha256.Sum256([]byte("\x01\x00\x00\x00A\x02\x00\x00\x00é\x01"+"\x01\x00\x00\x00A\x02\x00\x00\x00BB\xff")))
	if d.Hash() != want {
		t.Errorf("got %s, want %s", d.Hash(), want)
	}
}

// storedVersion1 is what testdata/version1.dataset holds. Neither may ever change.
var storedVersion1 = &Dataset{
	Sentences: []string{"It is hot.", "Il fait très chaud.", "天气很冷"},
	Pairs:     []Pair{{0, 1, Paraphrase}, {0, 2, NotParaphrase}, {2, 2, Unlabelled}},
	Parts:     []Part{{"weather.tsv.zip", 3}},
	Extra:     []Column{{Name: "id", text: []byte("789"), ends: []int{1, 1, 3}}},
	Skipped:   []Skip{{"weather.tsv.zip", 4, "has debatable votes, (3,6)", "It is. | It was."}},
	Warnings:  []string{"A warning."},
	Layout: Layout{
		Source: tabular.Source{
			Format: "delimited", Compression: "zip", Encoding: "UTF-8", Separator: "\t", PlainQuotes: true, Sheet: "weather.tsv",
		},
		Header: true, Columns: []string{"id", "a", "b", "votes"}, Sentence1: "a", Sentence2: "b", Label: "votes",
		LabelRule: "a rule", BytesLiterals: true,
	},
}

func TestReleasedDataStillOpens(t *testing.T) {
	stored, err := os.ReadFile("testdata/version1.dataset")
	testenv.Check(t, err)
	if got, err := Decode(bytes.NewReader(stored)); err != nil || !reflect.DeepEqual(got, storedVersion1) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDecodeNoticesDamage(t *testing.T) {
	stored := encode(t, storedVersion1)
	for i := range stored {
		changed := slices.Clone(stored)
		changed[i] ^= 1
		for _, damaged := range [][]byte{changed, stored[:i]} {
			if _, err := Decode(bytes.NewReader(damaged)); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
	stored[len(storedMagic)]++
	if _, err := Decode(bytes.NewReader(stored)); err == nil || !strings.Contains(err.Error(), "newer release") {
		t.Errorf("a later version: got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	stored := encode(f, storedVersion1)
	f.Add(stored[:len(stored)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		// With a valid checksum, so that the damage reaches the parser.
		d, err := Decode(bytes.NewReader(binary.LittleEndian.AppendUint32(slices.Clone(body),
			crc32.Checksum(body, castagnoli))))
		if err != nil {
			return
		}
		if again, err := Decode(bytes.NewReader(encode(t, d))); err != nil || again.Hash() != d.Hash() {
			t.Fatalf("it does not survive storing again: %v", err)
		}
	})
}

func TestSuggestFamilyFromTheName(t *testing.T) {
	for name, want := range map[string]string{
		"msr_paraphrase_train.txt": "MRPC", "glue/QQP/dev.tsv": "QQP", "paws_qqp_test.tsv": "PAWS",
		"quora_duplicate_questions.tsv": "QQP",
		"support_faq_train.csv":         "support_faq", "support_faq_dev_and_test.jsonl.gz": "support_faq",
		"Bank FAQ test set.xlsx":               "Bank FAQ",
		"tickets/train-00000-of-00002.parquet": "tickets", "test.csv": "test", "contest.csv": "contest",
		"qqp400.jsonl": "QQP", "paws10k_dev.tsv": "PAWS", "faq2024.csv": "faq2024",
	} {
		if got := SuggestFamily(name, nil); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
