package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"parascope/internal/auth"
	"parascope/internal/server"
	"parascope/internal/server/site"
)

// accessFlags say where the server listens, and who may use it.
type accessFlags struct {
	listen, publicURL string
	proxies           []string
	trustLoopback     bool
	oidc              struct {
		issuer, clientID, clientSecret string
		domains                        []string
		role                           choice
	}

	access server.Access // what the flags come to
}

func (f *accessFlags) addAccess(flags *pflag.FlagSet) {
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "the `address` to listen on; any but loopback needs accounts")
	flags.BoolVar(&f.trustLoopback, "trust-loopback", false,
		"without accounts, ask for no key: every user of this machine, and every proxy on it, is then an admin")
	flags.StringVar(&f.publicURL, "public-url", "",
		"the `URL` at which people reach the server, with any sub-path; needs accounts")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil,
		"the `addresses` or networks whose X-Forwarded headers count (default: none)")
	flags.StringVar(&f.oidc.issuer, "oidc-issuer", "", "the `URL` of an OpenID Connect provider, for single sign-on")
	flags.StringVar(&f.oidc.clientID, "oidc-client-id", "", "this server's client `id` at the provider")
	flags.StringVar(&f.oidc.clientSecret, "oidc-client-secret", "",
		"its `secret`; better set as DASHBOARD_OIDC_CLIENT_SECRET")
	flags.StringSliceVar(&f.oidc.domains, "oidc-domain", nil,
		"let verified email addresses at these `domains` join (default: only those invited)")
	f.oidc.role = choice{string(auth.Viewer), []string{string(auth.Viewer), string(auth.Member)}}
	flags.Var(&f.oidc.role, "oidc-role", "the role of those who join by --oidc-domain")
}

// openListener checks the flags first, so that a mistake in them leaves nothing behind.
func (f *accessFlags) openListener(ctx context.Context) (_ net.Listener, err error) {
	if f.publicURL != "" {
		if f.access.PublicURL, err = server.ParsePublicURL(f.publicURL); err != nil {
			return nil, fmt.Errorf("--public-url: %w", err)
		}
	}
	if f.access.TrustedProxies, err = parseNetworks(f.proxies); err != nil {
		return nil, err
	}
	if f.access.SSO, err = f.singleSignOn(); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	// By the address that was bound, since a name can stand for any.
	f.access.Exposed = !site.IsLoopback(listener.Addr().String())
	return listener, nil
}

func parseNetworks(texts []string) (networks []netip.Prefix, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxy: %q is no IP address or network: give one such as 127.0.0.1 or 10.0.0.0/8",
				text)
		}
		networks = append(networks, network.Masked())
	}
	return networks, nil
}

func (f *accessFlags) singleSignOn() (*auth.SSO, error) {
	given := f.oidc
	if given.issuer+given.clientID+given.clientSecret == "" && len(given.domains) == 0 {
		return nil, nil
	}
	if given.issuer == "" || given.clientID == "" {
		return nil, errors.New("single sign-on needs both --oidc-issuer and --oidc-client-id")
	}
	if issuer, err := url.Parse(given.issuer); err != nil || issuer.Host == "" ||
		issuer.Scheme != "https" && (issuer.Scheme != "http" || !site.IsLoopback(issuer.Host)) {
		return nil, fmt.Errorf("--oidc-issuer: %q is no https address: give one such as https://login.example.org",
			given.issuer)
	}
	sso := &auth.SSO{
		Issuer: given.issuer, ClientID: given.clientID, ClientSecret: given.clientSecret,
		Welcome: auth.Welcome{Role: auth.Role(given.role.value)},
	}
	for _, text := range given.domains {
		domain := strings.TrimPrefix(strings.TrimSpace(text), "@")
		if domain == "" || strings.ContainsAny(domain, "@*/ ") {
			return nil, fmt.Errorf("--oidc-domain: %q is no domain: give each in full, such as example.org", text)
		}
		sso.Domains = append(sso.Domains, domain)
	}
	return sso, nil
}

// newHandler makes the server, with a key if it may need one.
func (f *accessFlags) newHandler(config server.Config) (_ *server.Server, err error) {
	if !f.trustLoopback && !f.access.NeedsAccounts() {
		if f.access.Key, err = auth.OpenLocalKey(config.Catalog.Store().Dir()); err != nil {
			return nil, fmt.Errorf("keeping the server's key: %w", err)
		}
	}
	config.Access = f.access
	return server.New(config)
}

// announce tells the user, and the user's commands, where the server is and how to get in.
func (f *accessFlags) announce(
	ctx context.Context, handler *server.Server, listener net.Listener, stdout io.Writer,
) (withdraw func(), err error) {
	setup, err := handler.InviteFirstAdmin(ctx)
	if err != nil {
		return nil, err
	}
	needsKey, err := handler.NeedsKey(ctx)
	if err != nil {
		return nil, err
	}

	bound := listener.Addr().(*net.TCPAddr)
	address := "http://" + bound.String()
	if bound.IP.IsUnspecified() {
		address = fmt.Sprint("http://127.0.0.1:", bound.Port)
	}
	link, withdraw := address, func() {}
	if needsKey {
		link += site.Link("/", nil, site.KeyParameter, string(f.access.Key))
		if undo, err := f.access.Key.Announce(bound.String()); err == nil {
			withdraw = undo
		} else {
			handler.Log.Warn("commands will not find the key by themselves: set it as DASHBOARD_TOKEN", "error", err)
		}
	}
	fmt.Fprintln(stdout, "Parascope is at", link)
	if public := f.access.PublicURL; public != nil {
		address = public.String()
		fmt.Fprintln(stdout, "Its public address is", address)
	} else if bound.IP.IsUnspecified() {
		fmt.Fprintln(stdout, "It answers at every other address of this machine too")
	}
	if setup != "" {
		fmt.Fprintf(stdout, "It has no accounts yet. Make the first admin with 'dashboard user add NAME', "+
			"or within an hour at\n%s\n", address+setup)
	}
	f.warn(handler.Config, address)
	return withdraw, nil
}

func (f *accessFlags) warn(config server.Config, address string) {
	public := f.access.PublicURL
	if strings.HasPrefix(address, "http:") && (f.access.Exposed || public != nil && !site.IsLoopback(public.Host)) {
		config.Log.Warn("passwords and tokens cross the network unencrypted: put a proxy with TLS in front, " +
			"and name it with --public-url")
	}
	if public != nil && public.Scheme == "https" && len(f.access.TrustedProxies) == 0 {
		config.Log.Warn("every request will seem to come from the proxy, so all share one rate limit: " +
			"name it with --trusted-proxy")
	}
}
