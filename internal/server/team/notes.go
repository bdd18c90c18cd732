package team

import (
	"context"

	"parascope/internal/auth"
	"parascope/internal/runs"
	"parascope/internal/server/site"
	"parascope/internal/webhook"
)

// Note names a connection, a project or a webhook in the log of changes, unless the change failed. It returns that
// error, and passes over any other record.
func Note(ctx context.Context, changed any, err error) error {
	if err != nil {
		return err
	}
	switch visit := site.VisitOf(ctx); changed := changed.(type) {
	case *runs.Connection:
		visit.Noted = &auth.Change{Subject: changed.Name, Link: "/connections", ForAdmins: true}
	case *runs.Project:
		visit.Noted = &auth.Change{Subject: changed.Name, Link: "/projects"}
	case *webhook.Webhook:
		visit.Noted = &auth.Change{Subject: changed.Name, Link: "/webhooks", ForAdmins: true}
	}
	return nil
}
