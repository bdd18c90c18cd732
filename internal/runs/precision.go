package runs

import (
	"gorm.io/gorm"

	"parascope/internal/metrics/report"
)

// Reduced returns the run's precision if that is int8 or fp16, and else nothing.
func (r Run) Reduced() string { return report.Reduced(r.Precision) }

// PrecisionNote is the mark that goes wherever a run in int8 or fp16 is named.
func (r Run) PrecisionNote() string { return report.PrecisionNote(r.Precision) }

// Label names the run's version, with that mark.
func (r Run) Label() string { return r.Version.Label() + r.PrecisionNote() }

// reducedInSQL is true of the runs that Reduced names.
const reducedInSQL = `"precision" IN ('int8', 'fp16')`

// ResolveFor is Resolve for one version. The server's precision gives way to fp32 where the version cannot take it.
func (s Settings) ResolveFor(version *Version, precision, device string) (Settings, error) {
	check := func(precision string) error {
		return version.Scorer().CheckPrecision(precision, version.Label(), version.Description.Format)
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
