package main

import (
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"parascope/internal/auth"
	"parascope/internal/base/prose"
	"parascope/internal/server/client"
)

func keyCommand() *cobra.Command {
	var server string
	cmd := &cobra.Command{
		Use:     "key",
		Short:   "Print the key of a server without accounts that you are running",
		Example: `  curl -H "Authorization: Bearer $(dashboard key)" ` + client.DefaultServer + "/api/v1/runs",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if address, err := url.Parse(server); err == nil {
				if key, _ := auth.FindLocalKey(address); key != "" {
					_, err := fmt.Fprintln(cmd.OutOrStdout(), key)
					return err
				}
			}
			return fmt.Errorf("you are running no server with a key at %s: start one with 'dashboard serve', "+
				"or give its address with --server", prose.Address(server))
		},
	}
	cmd.Flags().StringVar(&server, "server", client.DefaultServer, "the server's `address`")
	return cmd
}
