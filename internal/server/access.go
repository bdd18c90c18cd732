package server

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"parascope/internal/auth"
	"parascope/internal/base/prose"
)

// Access says who may reach the server, and at which address.
type Access struct {
	// Exposed says that other machines can connect, so that nobody gets in without an account.
	Exposed bool
	// PublicURL comes from ParsePublicURL. Like SSO, it makes accounts necessary.
	PublicURL *url.URL
	// TrustedProxies are the only senders whose X-Forwarded headers count.
	TrustedProxies []netip.Prefix
	SSO            *auth.SSO
	// Key opens the server while it has no accounts. Without one, it trusts whoever reaches it on loopback.
	Key auth.LocalKey
}

// NeedsAccounts says whether the server asks who is there even before it has an account.
func (a Access) NeedsAccounts() bool { return a.Exposed || a.PublicURL != nil || a.SSO != nil }

var subPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

// ParsePublicURL reads the address at which people reach the server.
func ParsePublicURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
		address.User != nil || strings.ContainsAny(text, "?#") {
		return nil, fmt.Errorf("%q is no public address: "+
			"give one such as https://example.org or https://example.org/parascope", prose.Address(text))
	}
	if !subPath.MatchString(address.EscapedPath()) {
		return nil, fmt.Errorf("the path of %s may hold only ASCII letters, digits and - _ . ~ between its slashes", text)
	}
	// As a browser writes an origin.
	address.Host = strings.TrimSuffix(strings.ToLower(address.Host),
		map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
	return address, nil
}

func (a Access) root() string {
	if a.PublicURL == nil {
		return ""
	}
	return a.PublicURL.Path
}

func (a Access) publicOrigin() string {
	if a.PublicURL == nil {
		return ""
	}
	return a.PublicURL.Scheme + "://" + a.PublicURL.Host
}
