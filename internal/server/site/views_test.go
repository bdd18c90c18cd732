package site

import "testing"

// A view is parsed on first use, so this is what keeps a broken one out of a release.
func TestEveryViewParses(t *testing.T) {
	all, err := parseViews(nil, "", true)
	if err != nil || all["home"] == nil {
		t.Fatalf("%d views, without the home page: %v", len(all), err)
	}
	for name := range all {
		if _, err := all.find(name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := all.find("none"); err == nil {
		t.Error("a view without a file is found")
	}
}
