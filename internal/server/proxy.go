package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"parascope/internal/server/site"
)

// settleProxy needs the routes, since a sub-path that is also a route could not be told from it.
func (s *Server) settleProxy() error {
	if root := s.Access.root(); root != "" {
		for _, route := range s.site.Router.Routes() {
			if strings.HasPrefix(route.Path+"/", root+"/") {
				return fmt.Errorf("the server cannot live under %s, which is one of its own paths: choose another for --public-url",
					root)
			}
		}
	}
	var proxies []string
	for _, network := range s.Access.TrustedProxies {
		proxies = append(proxies, network.String())
	}
	s.site.Router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	return s.site.Router.SetTrustedProxies(proxies)
}

// ServeHTTP answers a request. Handlers see it as if the server were at the root of its host, and write their links so.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := &site.Visit{Root: s.Access.root(), Relayed: isRelayed(r.Header)}
	r = r.WithContext(site.WithVisit(r.Context(), v))
	r.Header.Del("X-Forwarded-Prefix") // which Gin would put in a redirect, whoever sent it

	scheme := "http"
	if s.trusts(r.RemoteAddr) {
		r.Host = cmp.Or(nearest(r.Header, "X-Forwarded-Host"), r.Host)
		if nearest(r.Header, "X-Forwarded-Proto") == "https" {
			scheme = "https"
		}
	}
	v.Origin = cmp.Or(s.Access.publicOrigin(), scheme+"://"+r.Host)

	// The proxy may have taken the sub-path off already.
	if rest, found := strings.CutPrefix(r.URL.Path, v.Root); v.Root != "" && found && (rest == "" || rest[0] == '/') {
		r.URL = &url.URL{Path: cmp.Or(rest, "/"), RawQuery: r.URL.RawQuery}
	}
	if v.Root != "" || v.Secure() {
		w = &outbound{ResponseWriter: w, visit: v}
	}
	s.site.Router.ServeHTTP(w, r)
}

func (s *Server) trusts(remote string) bool {
	peer, err := netip.ParseAddrPort(remote)
	return err == nil && slices.ContainsFunc(s.Access.TrustedProxies, func(network netip.Prefix) bool {
		return network.Contains(peer.Addr().Unmap())
	})
}

// nearest returns the last entry of a list, since what comes before it may be the client's own.
func nearest(header http.Header, name string) string {
	list := strings.Join(header.Values(name), ",")
	return strings.TrimSpace(list[strings.LastIndexByte(list, ',')+1:])
}

func isRelayed(header http.Header) bool {
	for _, name := range []string{"X-Forwarded-For", "X-Real-Ip", "X-Forwarded-Host"} {
		if value := nearest(header, name); value != "" && !site.IsLoopback(value) {
			return true
		}
	}
	return header.Get("Forwarded") != ""
}

// outbound fits every redirect and every cookie to the public address.
type outbound struct {
	http.ResponseWriter
	visit *site.Visit
}

// WriteHeader is always called, once, since Gin's writer sees to that.
func (w *outbound) WriteHeader(status int) {
	header := w.Header()
	if location := header.Get("Location"); location != "" {
		header.Set("Location", site.Rooted(w.visit.Root, location))
	}
	for i, line := range header["Set-Cookie"] {
		if cookie, err := http.ParseSetCookie(line); err == nil {
			if cookie.Secure = cookie.Secure || w.visit.Secure(); cookie.Path == "/" {
				cookie.Path = cmp.Or(w.visit.Root, "/")
			} else {
				cookie.Path = site.Rooted(w.visit.Root, cookie.Path)
			}
			header["Set-Cookie"][i] = cookie.String()
		}
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *outbound) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

func (w *outbound) Unwrap() http.ResponseWriter { return w.ResponseWriter }
