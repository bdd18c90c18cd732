package evaluator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/webhook"
)

// Only the server works this queue, since only it is sure to have the secret that opens a webhook.
const (
	deliveryQueue    = "webhooks"
	deliveriesAtOnce = 4
	deliveryPause    = time.Second
)

// gateQueue is the only one whose jobs outlive a restart, since no row says that a run is yet to be gated.
const gateQueue = "gates"

type gateJob struct {
	RunID string `json:"run_id"`
}

func (gateJob) Kind() string { return "gate_run" }

// gate announces a finished run that fails its model's rules.
func (q *Queue) gate(ctx context.Context, job *river.Job[gateJob]) error {
	defer q.arrived.add(job.JobRow)()
	if err := analysis.New(q.catalog).GateFinished(ctx, job.Args.RunID); fault.KindOf(err) == fault.Internal {
		return err
	}
	return nil // also where the run or the rules have gone meanwhile
}

type deliveryJob struct {
	ID string `json:"delivery_id"`
}

func (deliveryJob) Kind() string { return "deliver_webhook" }

func (q *Queue) deliver(ctx context.Context, job *river.Job[deliveryJob]) error {
	wait, err := webhook.Service{Store: q.catalog.Store()}.Deliver(ctx, job.Args.ID)
	if err != nil {
		wait = outagePause
	}
	if wait > 0 {
		return river.JobSnooze(wait)
	}
	return nil
}

// queueDeliveries gives a job to each pending delivery that has none. Whoever announces an event needs no queue.
func (q *Queue) queueDeliveries(ctx context.Context) error {
	var ids []string
	err := q.catalog.Store().Reader.WithContext(ctx).Model(&webhook.Delivery{}).
		Where("status = ? AND queued = ?", webhook.Pending, false).
		Order("created_at").Limit(jobsAtOnce).Pluck("id", &ids).Error
	if len(ids) == 0 {
		return err
	}
	jobs := make([]river.InsertManyParams, len(ids))
	for i, id := range ids {
		jobs[i] = river.InsertManyParams{Args: deliveryJob{id}, InsertOpts: &river.InsertOpts{Queue: deliveryQueue}}
	}
	return q.catalog.Change(ctx, func(tx runs.Tx) error {
		if _, err := q.jobs.InsertManyTx(ctx, tx.SQL(), jobs); err != nil {
			return err
		}
		return tx.Model(&webhook.Delivery{}).Where("id IN ?", ids).Update("queued", true).Error
	})
}

// resumeDeliveries forgets the last server's deliveries under way, and takes over its gates.
func resumeDeliveries(tx runs.Tx) error {
	return errors.Join(tx.Exec("DELETE FROM river_job WHERE queue = ?", deliveryQueue),
		tx.Exec("UPDATE deliveries SET queued = ? WHERE status = ?", false, webhook.Pending),
		tx.Exec("UPDATE river_job SET state = 'available' WHERE state = 'running' AND queue = ?", gateQueue))
}

// announce tells of a run that is done or has failed, and has one that is done gated if a webhook waits for that.
func (q *Queue) announce(ctx context.Context, tx runs.Tx, run *runs.Run) error {
	if run.Status != runs.Done && run.Status != runs.Failed {
		return nil
	}
	run, err := tx.FindRunWithOwners(run.ID)
	if err != nil {
		return err
	}
	subject := run.Label() + " on " + run.Dataset.Label()
	event := webhook.Event{
		Kind: webhook.RunFinished,
		Key:  fmt.Sprint(run.ID, " ", run.Attempt),
		Page: "/runs/" + run.ID,
		Text: subject + " has failed.", // its page has the reason, which may quote a sentence
		Data: map[string]any{
			"run_id":  run.ID,
			"model":   run.Version.Label(),
			"dataset": run.Dataset.Label(),
			"status":  run.Status,
		},
	}
	if run.Status == runs.Done {
		figures := map[metrics.Key]float64{}
		for key := range run.Summary.Model.Metrics {
			if figure := run.Summary.Model.Fair(key); figure != nil {
				figures[key] = figure.Value
			}
		}
		event.Text, event.Data["metrics"] = subject+" is done. "+run.Headline().Text, figures
	}
	hooks, err := webhook.Awaiting(tx.DB, webhook.GateFailed)
	if len(hooks) > 0 && run.Status == runs.Done && len(run.Version.Model.Rules) > 0 {
		_, err = q.jobs.InsertTx(ctx, tx.SQL(), gateJob{run.ID}, &river.InsertOpts{Queue: gateQueue})
	}
	return errors.Join(err, webhook.Announce(tx.DB, event))
}
