package runs

import (
	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/metrics/report"
	"parascope/internal/model"
)

// Reduced returns the run's precision if that is int8 or fp16, and else nothing.
func (r Run) Reduced() string { return report.Reduced(r.Precision) }

// PrecisionNote is the mark that goes wherever a run in int8 or fp16 is named.
func (r Run) PrecisionNote() string { return report.PrecisionNote(r.Precision) }

// Label names the run's version, with that mark.
func (r Run) Label() string { return r.Version.Label() + r.PrecisionNote() }

// reducedInSQL is true of the runs that Reduced names.
const reducedInSQL = `"precision" IN ('int8', 'fp16')`

// CheckPrecision refuses int8 and fp16 for a model that has no such arithmetic. It takes no format from bag of words
// or from scores that were computed elsewhere.
func CheckPrecision(precision, name string, runner Runner, format string) error {
	var reason string
	switch {
	case report.Reduced(precision) == "":
		return nil
	case runner == RunnerBagOfWords:
		reason = "it counts words, and has no weights to round"
	case runner == RunnerExternal:
		reason = "its scores are computed elsewhere"
	case format != model.FormatSafetensors:
		reason = "an ONNX export runs as it was exported, and only safetensors weights can be rounded"
	default:
		return nil
	}
	return fault.Invalid.Errorf("%s cannot be scored in %s, since %s: choose fp32", name, precision, reason)
}

// ResolveFor is Resolve for one version. The server's precision gives way to fp32 where the version cannot take it.
func (s Settings) ResolveFor(version *Version, precision, device string) (Settings, error) {
	check := func(precision string) error {
		return CheckPrecision(precision, version.Label(), version.Runner, version.Description.Format)
	}
	if err := check(s.Precision); err != nil {
		return s, err
	}
	if check(precision) != nil {
		precision = ""
	}
	return s.Resolve(precision, device)
}

func inPrecision(query *gorm.DB, precision string) *gorm.DB {
	if report.Reduced(precision) == "" {
		return query.Where("NOT (" + reducedInSQL + ")")
	}
	return query.Where(`"precision" = ?`, precision)
}
