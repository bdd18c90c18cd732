package runs

import (
	"context"
	"time"
)

// Activity is how much work the evaluator has, and has had.
type Activity struct {
	ByStatus map[Status]int
	// WaitingSince is when the oldest queued run was made, or nil.
	WaitingSince *time.Time
}

// Activity counts the runs, archived ones too.
func (c *Catalog) Activity(ctx context.Context) (Activity, error) {
	activity := Activity{ByStatus: map[Status]int{Queued: 0, Running: 0, Done: 0, Failed: 0, Cancelled: 0}}
	var counts []struct {
		Status Status
		Runs   int
	}
	if err := c.read(ctx).Model(&Run{}).Select("status, COUNT(*) AS runs").Group("status").
		Scan(&counts).Error; err != nil {
		return activity, err
	}
	for _, count := range counts {
		activity.ByStatus[count.Status] = count.Runs
	}
	var oldest Run
	found := c.read(ctx).Select("created_at").Order("created_at").Limit(1).Find(&oldest, "status = ?", Queued)
	if found.RowsAffected > 0 {
		activity.WaitingSince = &oldest.CreatedAt
	}
	return activity, found.Error
}
