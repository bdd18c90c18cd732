package runui

import (
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/server/site"
	"parascope/internal/server/team"
	"parascope/internal/webhook"
)

const deliveriesPerPage = 25

func (ui *Pages) hooks() webhook.Service { return webhook.Service{Store: ui.Catalog.Store()} }

func (ui *Pages) mountWebhooks() {
	ui.Get(site.Admins, "/webhooks", func(c *gin.Context) error {
		return ui.webhookForm(c, url.Values{"event": webhook.Kinds}, nil, nil)
	})
	ui.Post(site.Admins, "/webhooks", "Add a webhook", ui.addWebhook)
	ui.Get(site.Admins, "/webhooks/:id", ui.showDeliveries)
	ui.Post(site.Admins, "/webhooks/:id/test", "Test a webhook", func(c *gin.Context) error {
		hook, err := ui.hooks().Test(c.Request.Context(), c.Param("id"))
		return afterWebhookChange(c, hook, err, "/webhooks/"+c.Param("id"))
	})
	ui.Post(site.Admins, "/webhooks/:id/resend", "Send a webhook's event again", func(c *gin.Context) error {
		hook, err := ui.hooks().Resend(c.Request.Context(), c.Param("id"), c.PostForm("delivery"))
		return afterWebhookChange(c, hook, err, "/webhooks/"+c.Param("id"))
	})
	ui.Post(site.Admins, "/webhooks/:id/remove", "Remove a webhook", func(c *gin.Context) error {
		hook, err := ui.hooks().Remove(c.Request.Context(), c.Param("id"))
		return afterWebhookChange(c, hook, err, "/webhooks")
	})
}

func afterWebhookChange(c *gin.Context, hook *webhook.Webhook, err error, next string) error {
	if err := team.Note(c.Request.Context(), hook, err); err != nil {
		return err
	}
	return site.Redirect(c, next)
}

// webhookForm shows the secret of the webhook that was just added, if any.
func (ui *Pages) webhookForm(c *gin.Context, fields url.Values, added *webhook.Webhook, problem error) error {
	all, err := ui.hooks().List(c.Request.Context())
	if err != nil {
		return err
	}
	site.KeepPrivate(c)
	return ui.Page(c, "webhooks", struct {
		site.Feedback
		Fields   url.Values
		Webhooks []webhook.Webhook
		Added    *webhook.Webhook
	}{ui.TurnBack(problem), fields, all, added})
}

func (ui *Pages) addWebhook(c *gin.Context) error {
	ctx, fields := c.Request.Context(), c.Request.PostForm
	settings := webhook.Settings{Name: fields.Get("name"), Format: fields.Get("format"), Events: fields["event"]}
	wish := webhook.NewWebhook{Settings: settings, URL: fields.Get("url")}
	hook, err := ui.hooks().Create(ctx, wish, site.Absolute(ctx, ""))
	if team.Note(ctx, hook, err) != nil {
		return ui.webhookForm(c, fields, nil, err)
	}
	return ui.webhookForm(c, url.Values{"event": webhook.Kinds}, hook, nil)
}

func (ui *Pages) showDeliveries(c *gin.Context) (err error) {
	var page struct {
		*webhook.Webhook
		Deliveries []webhook.Delivery
		Pager      site.Pager
		Live       bool
	}
	ctx := c.Request.Context()
	if page.Webhook, err = ui.hooks().Find(ctx, c.Param("id")); err != nil {
		return err
	}
	page.Pager, err = site.FetchPage(c, deliveriesPerPage, func(offset int) (total int, err error) {
		page.Deliveries, total, err = ui.hooks().Deliveries(ctx, page.ID, offset, deliveriesPerPage)
		return total, err
	})
	if err != nil {
		return err
	}
	// The later tries are minutes apart.
	page.Live = slices.ContainsFunc(page.Deliveries, func(d webhook.Delivery) bool {
		return d.Status == webhook.Pending && d.Tries < 2
	})
	return ui.Page(c, "deliveries", page)
}
