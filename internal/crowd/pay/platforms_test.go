package pay

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func payee(worker string, finished bool, payCents, bonusCents int) Payee {
	return Payee{
		Earning: Earning{"Plain", worker, 2, 1, payCents, bonusCents}, Assignment: "3ASSIGNMENT", Finished: finished,
		Seconds: 60,
	}
}

func TestProlificPaysTheRewardOnApprovalAndTheRestAsABonus(t *testing.T) {
	payout := ForProlific([]Payee{
		payee("60ffe5c8371090c7041d43f8", true, 3050, 5), payee("001e45678901234567890123", true, 50, 0),
		payee("5a00000000000000000000aa", false, 10, 5), payee("x,99\nother", true, 50, 5),
	}, 50)
	want := []string{
		"60ffe5c8371090c7041d43f8\n001e45678901234567890123\n",
		"60ffe5c8371090c7041d43f8,30.05\n5a00000000000000000000aa,0.15\n",
	}
	if got := []string{string(payout.Files[0].Content), string(payout.Files[1].Content)}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if left := payout.Omissions; len(left) != 1 || left[0].Worker != "x,99\nother" || left[0].Cents != 55 {
		t.Errorf("left out %+v", left)
	}
}

func TestProlificBonusesComeInBatches(t *testing.T) {
	var payees []Payee
	for i := range 401 {
		payees = append(payees, payee(fmt.Sprintf("%024x", i), false, 5, 0))
	}
	var got []string
	for _, file := range ForProlific(payees, 0).Files {
		got = append(got, fmt.Sprint(file.Name, " ", bytes.Count(file.Content, []byte("\n"))))
	}
	if want := []string{
		"prolific-bonuses-1.txt 200", "prolific-bonuses-2.txt 200", "prolific-bonuses-3.txt 1",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoCentIsLostOrPaidTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reward, owed := rapid.IntRange(0, 100).Draw(t, "reward"), 0
		payees := rapid.SliceOf(rapid.Custom(func(t *rapid.T) Payee {
			return payee(rapid.StringMatching(`[A=][A-Z,]{0,2}`).Draw(t, "id"), rapid.Bool().Draw(t, "finished"),
				reward+rapid.IntRange(0, 50).Draw(t, "pay"), rapid.IntRange(0, 50).Draw(t, "bonus"))
		})).Draw(t, "payees")
		for _, payee := range payees {
			owed += payee.PayCents + payee.BonusCents
		}
		payout, sum := ForProlific(payees, reward), 0
		for _, file := range payout.Files {
			sum += file.Cents
		}
		for _, omission := range payout.Omissions {
			sum += omission.Cents
		}
		if sum != owed {
			t.Fatalf("%+v comes to %d, want %d", payout, sum, owed)
		}
	})
}

func TestIDsStayTextInSheets(t *testing.T) {
	ids := []string{"007", "=1+1", "+4915112345678", `Doe, "Jo"`, "123456789012345678901e23"}
	var payees []Payee
	for _, id := range ids {
		payees = append(payees, payee(id, true, 1000, 5))
	}
	var csv, xlsx bytes.Buffer
	testenv.Check(t, WriteCSV(&csv, payees[:2]))
	want := "worker,assignment,condition,finished,paraphrases,rewarded,pay,bonus,total\n" +
		"007,3ASSIGNMENT,Plain,yes,2,1,10.00,0.05,10.05\n'=1+1,3ASSIGNMENT,Plain,yes,2,1,10.00,0.05,10.05\n"
	if csv.String() != want {
		t.Errorf("got %s", &csv)
	}
	testenv.Check(t, WriteWorkbook(&xlsx, payees))
	book, err := excelize.OpenReader(&xlsx)
	testenv.Check(t, err)
	rows, _ := book.GetRows("Sheet1")
	for i, id := range ids {
		if kind, _ := book.GetCellType("Sheet1", fmt.Sprint("A", i+2)); rows[i+1][0] != id ||
			kind != excelize.CellTypeSharedString || rows[i+1][8] != "10.05" {
			t.Errorf("%q became %q, of type %d", id, rows[i+1], kind)
		}
	}
}

func TestWageComesFromTheMedianTimeOfThoseWhoFinished(t *testing.T) {
	took := func(seconds float64, cents int, finished bool) Payee {
		worker := payee("w", finished, cents, 500)
		worker.Seconds = seconds
		return worker
	}
	for _, c := range []struct {
		payees []Payee
		want   Wage
	}{
		{[]Payee{took(100, 50, true), took(200, 50, true), took(400, 50, true), took(9000, 50, true), took(1, 50, false)},
			Wage{"Plain", 4, 300, 600}},
		{[]Payee{took(60, 10, true), took(180, 30, true), took(300, 50, true)}, Wage{"Plain", 3, 180, 600}},
		{[]Payee{took(60, 0, true)}, Wage{"Plain", 1, 60, 0}},
	} {
		if got := WageOf("Plain", c.payees); *got != c.want {
			t.Errorf("got %+v, want %+v", *got, c.want)
		}
	}
	if got := WageOf("Other", []Payee{took(60, 10, true)}); got != nil {
		t.Errorf("a condition without workers has %+v", got)
	}
}
