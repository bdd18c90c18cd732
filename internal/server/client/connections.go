package client

import (
	"context"
	"fmt"
	"net/url"

	"parascope/internal/runs"
)

// AddVersionAtService adds a model at the connection of this name, which it also returns.
func (c *Client) AddVersionAtService(
	ctx context.Context, name string, model runs.ServiceModel,
) (version runs.Version, _ runs.Connection, err error) {
	var list struct {
		Connections []runs.Connection `json:"connections"`
	}
	if err := c.get(ctx, "/connections", nil, &list); err != nil {
		return version, runs.Connection{}, err
	}
	var names []string
	for _, each := range list.Connections {
		if names = append(names, each.Name); each.Name == name {
			err := c.post(ctx, "/connections/"+url.PathEscape(each.ID)+"/models", model, &version)
			return version, each, err
		}
	}
	return version, runs.Connection{}, fmt.Errorf("name one of the server's connections with --connection: "+
		"%san admin adds one at %s/connections", suggestNames(names), c.server)
}
