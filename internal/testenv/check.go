package testenv

// Failer is a test, a benchmark or a property's run.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check ends a test at an error.
func Check(t Failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
