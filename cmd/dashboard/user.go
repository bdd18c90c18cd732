package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"parascope/internal/auth"
	"parascope/internal/server"
	"parascope/internal/server/client"
	"parascope/internal/server/site"
	"parascope/internal/store"
)

// userTool is what every `dashboard user` command works with.
type userTool struct {
	*cobra.Command
	keeper  *auth.Keeper
	place   string // of the accounts
	args    []string
	account *auth.Account // that the first argument names, unless the command makes it
}

func userCommand() *cobra.Command {
	cmd := group("user", "Manage accounts and API tokens", userAddCommand(), userInviteCommand(), userTokenCommand(),
		userSubcommand("list", "List the accounts", userTool.list),
		userSubcommand("role NAME viewer|member|admin", "Give an account another role", userTool.setRole),
		userSubcommand("reset NAME", "Give an account a new password, and sign it out everywhere", userTool.reset),
		userSubcommand("remove NAME", "Remove an account with its tokens; what it made stays", userTool.remove))
	cmd.Long = "Manage accounts and API tokens in a data directory or a PostgreSQL database, " +
		"whether or not a server is using it."
	new(storageFlags).addStorage(cmd.PersistentFlags())
	return cmd
}

func userSubcommand(use, short string, do func(userTool, context.Context) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != len(strings.Fields(use))-1 {
				return fmt.Errorf("write: dashboard user %s", use)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			dir, database := cmd.Flag("data-dir").Value.String(), cmd.Flag("database").Value.String()
			ctx, makesAccount := cmd.Context(), cmd.Name() == "add" || cmd.Name() == "invite"
			if _, err := os.Stat(dir); err != nil && database == "" && !makesAccount {
				return fmt.Errorf("there is no data directory at %s: name the server's with --data-dir", dir)
			}
			data, err := store.Attach(ctx, dir, store.Options{Database: database})
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, data.Close()) }()
			u := userTool{Command: cmd, keeper: auth.NewKeeper(data), place: cmp.Or(data.Database(), dir), args: args}
			if len(args) > 0 && !makesAccount {
				if u.account, err = u.keeper.FindAccountNamed(ctx, args[0]); err != nil {
					return err
				}
			}
			return do(u, ctx)
		},
	}
}

// done logs a change, and tells the user of it.
func (u userTool) done(ctx context.Context, action, subject, message string) error {
	fmt.Fprintln(u.ErrOrStderr(), message)
	return u.keeper.Record(ctx,
		auth.Change{Via: "dashboard user", Action: action, Subject: subject, Link: "/people", ForAdmins: true})
}

func roleFlag(cmd *cobra.Command, usage string) *choice {
	role := &choice{allowed: []string{string(auth.Viewer), string(auth.Member), string(auth.Admin)}}
	cmd.Flags().Var(role, "role", usage)
	return role
}

const newcomerRole = "(default: admin for the first account, member after that)"

func (u userTool) roleOfNewcomer(ctx context.Context, given *choice) (auth.Role, error) {
	populated, err := u.keeper.HasAccounts(ctx)
	switch {
	case given.value != "":
		return auth.Role(given.value), err
	case populated:
		return auth.Member, err
	}
	return auth.Admin, err
}

func userAddCommand() *cobra.Command {
	var given *choice
	cmd := userSubcommand("add NAME", "Add an account; its password is asked for, or read from standard input",
		func(u userTool, ctx context.Context) error {
			role, err := u.roleOfNewcomer(ctx, given)
			if err != nil {
				return err
			}
			password, err := askPassword(ctx, u.InOrStdin(), u.ErrOrStderr())
			if err != nil {
				return err
			}
			account, err := u.keeper.CreateAccount(ctx, u.args[0], password, role)
			if err != nil {
				return err
			}
			return u.done(ctx, "Add "+role.WithArticle(), account.Name,
				fmt.Sprintf("Added %s as %s, in %s", account.Name, role.WithArticle(), u.place))
		})
	given = roleFlag(cmd, newcomerRole)
	return cmd
}

func userInviteCommand() *cobra.Command {
	var given *choice
	var address, label string
	cmd := userSubcommand("invite", "Print a link that makes one account",
		func(u userTool, ctx context.Context) error {
			public, err := server.ParsePublicURL(address)
			if err != nil {
				return err
			}
			role, err := u.roleOfNewcomer(ctx, given)
			if err != nil {
				return err
			}
			invitation, secret, err := u.keeper.Invite(ctx, role, label)
			if err != nil {
				return err
			}
			fmt.Fprintln(u.OutOrStdout(), public.String()+site.JoinPath(secret))
			if !u.Flags().Changed("public-url") {
				fmt.Fprintf(u.ErrOrStderr(),
					"If people do not reach the server at %s, put its address in the link, or give --public-url\n", public)
			}
			return u.done(ctx, "Invite "+role.WithArticle(), invitation.Label,
				"The link makes "+role.WithArticle()+", once, within a week")
		})
	given = roleFlag(cmd, newcomerRole)
	cmd.Flags().StringVar(&label, "label", "", "`text` that says whom it is for")
	cmd.Flags().StringVar(&address, "public-url", client.DefaultServer, "the `URL` at which people reach the server")
	return cmd
}

func (u userTool) list(ctx context.Context) error {
	accounts, err := u.keeper.FindAccounts(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(u.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tROLE\tJOINED")
	for _, account := range accounts {
		fmt.Fprintf(table, "%s\t%s\t%s\n", account.Name, account.Role, account.CreatedAt.Format(time.DateOnly))
	}
	return table.Flush()
}

func (u userTool) setRole(ctx context.Context) error {
	role := auth.Role(u.args[1])
	if _, err := u.keeper.SetRole(ctx, u.account.ID, role); err != nil {
		return err
	}
	return u.done(ctx, "Make someone "+role.WithArticle(), u.account.Name, u.account.Name+" is now "+role.WithArticle())
}

func (u userTool) reset(ctx context.Context) error {
	password, err := askPassword(ctx, u.InOrStdin(), u.ErrOrStderr())
	if err != nil {
		return err
	}
	if _, err := u.keeper.SetPassword(ctx, u.account.ID, password); err != nil {
		return err
	}
	return u.done(ctx, "Change a password", u.account.Name,
		u.account.Name+" has a new password, and is signed out everywhere")
}

func (u userTool) remove(ctx context.Context) error {
	if _, err := u.keeper.RemoveAccount(ctx, u.account.ID); err != nil {
		return err
	}
	return u.done(ctx, "Remove an account", u.account.Name, "Removed "+u.account.Name)
}
