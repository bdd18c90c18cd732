package api

import (
	"context"

	"parascope/internal/server/site"
	"parascope/internal/webhook"
)

// WebhookList is every webhook, by name.
type WebhookList struct {
	Webhooks []webhook.Webhook `json:"webhooks"`
}

// DeliveryList is a page of a webhook's deliveries, the newest first.
type DeliveryList struct {
	Total      int                `json:"total"`
	Deliveries []webhook.Delivery `json:"deliveries"`
}

func (a *Runs) mountWebhooks() {
	hooks := webhook.Service{Store: a.Catalog.Store()}
	register(a.API, get("/webhooks", "List webhooks").openTo(site.Admins),
		func(ctx context.Context, _ *struct{}) (*answer[WebhookList], error) {
			all, err := hooks.List(ctx)
			return respond(WebhookList{all}, err)
		})
	register(a.API, create("/webhooks", "Add a webhook").openTo(site.Admins),
		func(ctx context.Context, in *struct{ Body webhook.NewWebhook }) (*answer[*webhook.Webhook], error) {
			return respond(hooks.Create(ctx, in.Body, site.Absolute(ctx, "")))
		})
	register(a.API, remove("/webhooks/{id}", "Remove a webhook").openTo(site.Admins), onID(hooks.Remove))
	register(a.API, get("/webhooks/{id}/deliveries", "List the deliveries of a webhook").openTo(site.Admins),
		func(ctx context.Context, in *pagedByID) (*answer[DeliveryList], error) {
			if _, err := hooks.Find(ctx, in.ID); err != nil {
				return nil, err
			}
			page, total, err := hooks.Deliveries(ctx, in.ID, in.Offset, in.Limit)
			return respond(DeliveryList{total, page}, err)
		})
}
