package runui

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/endpoint"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

func (ui *Pages) mountConnections() {
	ui.Get(site.Admins, "/connections", func(c *gin.Context) error { return ui.connectionForm(c, nil, nil) })
	ui.Post(site.Admins, "/connections", "Add a connection", ui.saveConnection)
	ui.Get(site.Admins, "/connections/:id", func(c *gin.Context) error { return ui.connectionForm(c, nil, nil) })
	ui.Post(site.Admins, "/connections/:id", "Edit a connection", ui.saveConnection)
	ui.Post(site.Admins, "/connections/:id/remove", "Remove a connection", ui.removeConnection)
	ui.Get(site.Members, "/models/service", site.Prefilled(ui.serviceModelForm))
	ui.Post(site.Members, "/models/service", "Add a model at a service", ui.addServiceModel)
}

// connectionForm adds a connection beneath the list of them, or edits the one that the path names.
func (ui *Pages) connectionForm(c *gin.Context, typed url.Values, problem error) (err error) {
	page := struct {
		site.Feedback
		Fields      url.Values
		Connections []runs.Connection
		Connection  *runs.Connection
	}{Feedback: ui.TurnBack(problem), Fields: typed}
	if c.Param("id") == "" {
		page.Connections, err = ui.Catalog.FindConnections(c.Request.Context())
	} else if page.Connection, err = ui.Catalog.FindConnection(c.Request.Context(), c.Param("id")); err == nil &&
		typed == nil {
		page.Fields = connectionFields(page.Connection)
	}
	if err != nil {
		return err
	}
	return ui.Page(c, "connections", page)
}

func priceFields(terms *scorer.Terms) map[string]*float64 {
	return map[string]*float64{
		"input_price": &terms.InputPrice, "output_price": &terms.OutputPrice, "request_price": &terms.RequestPrice,
		"budget": &terms.Budget,
	}
}

func connectionFields(connection *runs.Connection) url.Values {
	fields := url.Values{
		"name": {connection.Name}, "models": {strings.Join(connection.Models, ", ")},
		"concurrency": {strconv.Itoa(connection.Terms.Concurrency)}, "batch": {strconv.Itoa(connection.Terms.Batch)},
	}
	for name, amount := range priceFields(&connection.Terms) {
		if *amount > 0 {
			fields.Set(name, strconv.FormatFloat(*amount, 'f', -1, 64))
		}
	}
	return fields
}

func connectionDetails(fields url.Values) (details runs.ConnectionDetails, err error) {
	details.Name, details.Key = fields.Get("name"), fields.Get("key")
	details.Models = strings.Split(fields.Get("models"), ",")
	typed := func(name string) string { return cmp.Or(strings.TrimSpace(fields.Get(name)), "0") }
	for name, amount := range priceFields(&details.Terms) {
		if *amount, err = tabular.ParseNumber(typed(name)); err != nil {
			return details, fault.Invalid.Errorf("%q is no amount: give dollars as a number, such as 0.15", typed(name))
		}
	}
	for name, count := range map[string]*int{"concurrency": &details.Terms.Concurrency, "batch": &details.Terms.Batch} {
		if *count, err = strconv.Atoi(typed(name)); err != nil {
			return details, fault.Invalid.Errorf("%q is no %s: give a whole number", typed(name), name)
		}
	}
	return details, nil
}

func (ui *Pages) saveConnection(c *gin.Context) error {
	ctx, fields := c.Request.Context(), c.Request.PostForm
	var saved *runs.Connection
	details, err := connectionDetails(fields)
	if err == nil && c.Param("id") == "" {
		saved, err = ui.Catalog.CreateConnection(ctx, runs.NewConnection{ConnectionDetails: details, URL: fields.Get("url")})
	} else if err == nil {
		saved, err = ui.Catalog.UpdateConnection(ctx, c.Param("id"), details)
	}
	if team.Note(ctx, saved, err) != nil {
		return ui.connectionForm(c, fields, err)
	}
	return site.Redirect(c, "/connections")
}

func (ui *Pages) removeConnection(c *gin.Context) error {
	removed, err := ui.Catalog.RemoveConnection(c.Request.Context(), c.Param("id"))
	if team.Note(c.Request.Context(), removed, err) != nil {
		return err
	}
	return site.Redirect(c, "/connections")
}

// serviceModelForm starts from the version that "from" names, if any.
func (ui *Pages) serviceModelForm(c *gin.Context, fields url.Values, problem error) (err error) {
	page := struct {
		formPage
		Connections   []runs.Connection
		DefaultPrompt string
		MaxExamples   int
		Admin         bool
	}{
		DefaultPrompt: endpoint.DefaultPrompt, MaxExamples: endpoint.MaxExamples,
		Admin: site.VisitOf(c.Request.Context()).IsAdmin(),
	}
	if id := fields.Get("from"); id != "" {
		from, err := ui.Catalog.FindVersion(c.Request.Context(), id)
		if err != nil {
			return err
		}
		fields = url.Values{
			"connection": {from.Options.Connection}, "kind": {from.Runner}, "name": {from.Model.Name},
			"service_model": {strings.TrimPrefix(from.Source, from.Scorer().Prefix)}, "prompt": {from.Options.Prompt},
		}
	}
	if page.formPage, err = ui.newForm(c, fields, problem); err != nil {
		return err
	}
	if page.Connections, err = ui.Catalog.FindConnections(c.Request.Context()); err != nil {
		return err
	}
	return ui.Page(c, "service_model_form", page)
}

func (ui *Pages) addServiceModel(c *gin.Context) error {
	ctx, fields := c.Request.Context(), c.Request.PostForm
	version, err := ui.Catalog.CreateVersionAtService(ctx, fields.Get("connection"), runs.ServiceModel{
		Kind: fields.Get("kind"), Model: fields.Get("service_model"), Name: fields.Get("name"), Prompt: fields.Get("prompt"),
		Examples: fields.Get("examples"),
	})
	if err != nil {
		return ui.serviceModelForm(c, fields, err)
	}
	site.VisitOf(ctx).Made, site.VisitOf(ctx).Unchanged = version.ID, version.Existing
	return site.Redirect(c, "/models/"+version.ID)
}

// askBeforeSending shows what runs at a service would send and cost, unless the user has agreed to that.
func (ui *Pages) askBeforeSending(c *gin.Context, settings runs.Settings) (asked bool, err error) {
	ctx, fields := c.Request.Context(), c.Request.PostForm
	if fields.Has("agreed") {
		return false, nil
	}
	quotes, err := ui.Queue.Quotes(ctx, fields["model"], fields["dataset"], settings)
	if err != nil {
		return true, ui.runForm(c, fields, err)
	}
	if len(quotes) == 0 {
		return false, nil
	}
	site.VisitOf(ctx).Unchanged = true
	return true, ui.Page(c, "run_quotes",
		gin.H{"Quotes": quotes, "Fields": fields, "Back": "/runs/new?" + fields.Encode()})
}
