package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/scorer"
)

// Worker is a process that scores, as it last described itself.
type Worker struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Server    bool      `json:"server" doc:"It is the server itself"`
	Program   string    `json:"program"`
	StartedAt time.Time `json:"started_at"`
	Devices   []string  `json:"devices" doc:"The kinds of device that it scores on: cpu, cuda or both"`
	GPU       string    `json:"gpu,omitempty" doc:"Which of its machine's GPUs it uses"`
	Threads   int       `json:"threads"`
	Shards    int       `json:"shards" doc:"How many it has scored since it started"`
	Scoring   []string  `json:"scoring" doc:"The ids of the runs that it is working on"`
	Declined  []Decline `json:"declined" doc:"The runs that it leaves to others"`
}

// Decline says why a worker leaves an attempt at a run to others.
type Decline struct {
	RunID   string `json:"run_id"`
	Attempt int    `json:"attempt"`
	Reason  string `json:"reason"`
}

// Has says whether the worker can score on a kind of device. Every worker can on an empty one.
func (w Worker) Has(device string) bool { return device == "" || slices.Contains(w.Devices, device) }

// Declines returns why the worker leaves a run to others though it has the device, or nothing.
func (w Worker) Declines(run *Run) string {
	for _, declined := range w.Declined {
		if declined.RunID == run.ID && declined.Attempt == run.Attempt && run.Status == Running {
			return declined.Reason
		}
	}
	return ""
}

// Takes says whether the worker can score a run.
func (w Worker) Takes(run *Run) bool { return w.Has(run.NeededDevice()) && w.Declines(run) == "" }

// Planned says whether this attempt has settled how the run is scored, and queued its shards.
func (r Run) Planned() bool { return r.Status == Running && r.ResumedAt != nil }

// NeededDevice returns the kind of device that an active run is bound to, or nothing if any will do.
func (r Run) NeededDevice() string {
	switch {
	case !r.Version.Scorer().HasWeights:
		return ""
	case r.Planned():
		return r.Scoring.Device
	case r.Device == scorer.DeviceAuto:
		return ""
	}
	return r.Device
}

// workerLease is a row of a database that several processes share. Leases go by that database's clock alone.
type workerLease struct {
	ID     string
	Status Worker `gorm:"serializer:json"`
}

func (workerLease) TableName() string { return "workers" }

// RenewLease records that a worker lives for so long from now. It reports true for one that was not listed.
func (tx Tx) RenewLease(worker Worker, lease time.Duration) (joined bool, err error) {
	status, err := json.Marshal(worker)
	if err != nil {
		return false, err
	}
	row := map[string]any{
		"status":     string(status),
		"expires_at": gorm.Expr("clock_timestamp() + make_interval(secs => ?)", lease.Seconds()),
	}
	renewed := tx.Table("workers").Where("id = ?", worker.ID).Updates(row)
	if renewed.Error != nil || renewed.RowsAffected > 0 {
		return false, renewed.Error
	}
	row["id"] = worker.ID
	return true, tx.Table("workers").Create(row).Error
}

// EndLease takes a worker off the list.
func (tx Tx) EndLease(id string) error { return tx.Delete(&workerLease{ID: id}).Error }

// DropDeadWorkers takes those whose lease has expired off the list, and returns them.
func (tx Tx) DropDeadWorkers() ([]Worker, error) {
	var dead []workerLease
	err := tx.Clauses(clause.Returning{}).Where("expires_at <= clock_timestamp()").Delete(&dead).Error
	return statuses(dead), err
}

// LiveWorkers returns the workers whose lease holds, by name.
func (tx Tx) LiveWorkers() ([]Worker, error) {
	var live []workerLease
	err := tx.Where("expires_at > clock_timestamp()").Find(&live).Error
	return statuses(live), err
}

// LiveWorkers does the same outside a transaction.
func (c *Catalog) LiveWorkers(ctx context.Context) ([]Worker, error) {
	return c.read(ctx).LiveWorkers()
}

func statuses(leases []workerLease) []Worker {
	workers := make([]Worker, len(leases))
	for i, lease := range leases {
		workers[i] = lease.Status
	}
	slices.SortFunc(workers, func(a, b Worker) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.StartedAt.Compare(b.StartedAt))
	})
	return workers
}
