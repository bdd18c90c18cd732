package main

import (
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"parascope/internal/auth"
)

func userTokenCommand() *cobra.Command {
	var (
		request auth.NewToken
		role    *choice
		list    bool
		revoke  string
	)
	cmd := userSubcommand("token NAME", "Print a new API token for an account, or list or revoke its tokens",
		func(u userTool, ctx context.Context) error {
			switch {
			case list:
				return u.listTokens(ctx)
			case u.Flag("revoke").Changed:
				token, err := u.keeper.RevokeToken(ctx, u.account.ID, revoke)
				if err != nil {
					return err
				}
				return u.done(ctx, "Revoke a token", token.Title(), "Revoked "+token.Label)
			}
			request.Role = auth.Role(role.value)
			token, secret, err := u.keeper.CreateToken(ctx, u.account, request)
			if err != nil {
				return err
			}
			fmt.Fprintln(u.OutOrStdout(), secret)
			return u.done(ctx, "Make a token", token.Title(), "The token is shown this once. Its id, for --revoke, is "+token.ID)
		})
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Label, "label", "command line", "`text` that says what it is for")
	role = roleFlag(cmd, "the most that it may do (default: the account's role)")
	flags.IntVar(&request.Days, "days", 0, "the `number` of days that it works (default: until it is revoked)")
	flags.BoolVar(&list, "list", false, "list the account's tokens, and make none")
	flags.StringVar(&revoke, "revoke", "", "revoke the token with this `id`, and make none")
	cmd.MarkFlagsMutuallyExclusive("list", "revoke")
	return cmd
}

func (u userTool) listTokens(ctx context.Context) error {
	tokens, err := u.keeper.FindTokens(ctx, u.account.ID)
	if err != nil {
		return err
	}
	date := func(t *time.Time) string {
		if t == nil {
			return "never"
		}
		return t.Format(time.DateOnly)
	}
	table := tabwriter.NewWriter(u.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tROLE\tUSED\tEXPIRES\tLABEL")
	for _, token := range tokens {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			token.ID, token.Power(), date(token.UsedAt), date(token.ExpiresAt), token.Label)
	}
	return table.Flush()
}
