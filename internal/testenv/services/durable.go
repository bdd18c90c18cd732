package services

// fsync is PostgreSQL's setting. Tests do without, since they never lose power.
var fsync = "off"

// KeepDurable has PostgreSQL sync each commit, as a benchmark needs. Call it before the first Postgres.
func KeepDurable() { fsync = "on" }
