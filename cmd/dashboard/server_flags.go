package main

import (
	"github.com/spf13/pflag"

	"parascope/internal/server/client"
)

const tokenUsage = "an API `token`, sent only to --server; better set as DASHBOARD_TOKEN"

// serverFlags say where a command adds something.
type serverFlags struct{ server, token, project string }

func (f *serverFlags) addServer(flags *pflag.FlagSet) {
	flags.StringVar(&f.server, "server", client.DefaultServer, "the server's `address`")
	flags.StringVar(&f.token, "token", "", tokenUsage)
	flags.StringVar(&f.project, "project", "",
		"the `name` of the project for a new model or dataset (default: the first project)")
}

func (f *serverFlags) client() (*client.Client, error) {
	server, err := client.New(f.server, f.token)
	if err == nil {
		server.Project = f.project
	}
	return server, err
}
