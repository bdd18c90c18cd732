package services

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3" // for the provider's database

	"parascope/internal/testenv"
)

const (
	glewlwydSchema = "/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3"
	glewlwydConfig = `port=%s; bind_address="127.0.0.1"; external_url="%s"; login_url="login.html"; api_prefix="api";
log_mode="console"; cookie_secure=0; session_key="provider"; admin_scope="g_admin"; profile_scope="g_profile";
user_module_path="/usr/lib/glewlwyd/user"; client_module_path="/usr/lib/glewlwyd/client";
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"; plugin_module_path="/usr/lib/glewlwyd/plugin";
user_middleware_module_path="."; hash_algorithm="SHA512"; database={type="sqlite3"; path="provider.db"};`
)

// Provider is Glewlwyd, a real OpenID Connect provider, which demands PKCE and a client secret.
type Provider struct {
	Issuer, ClientID, ClientSecret string

	t     testing.TB
	api   string
	admin *http.Client
}

type object = map[string]any

// NewProvider starts a provider with one client, which has this callback.
func NewProvider(t testing.TB, callback string) *Provider {
	t.Helper()
	schema, err := os.ReadFile(glewlwydSchema)
	if err != nil {
		testenv.Unavailable(t, "Debian's package glewlwyd is not installed")
	}
	dir, address := t.TempDir(), FreeAddress(t)
	db, err := sql.Open("sqlite3", filepath.Join(dir, "provider.db")+"?_sync=off")
	must(t, err)
	_, err = db.ExecContext(t.Context(), string(schema))
	must(t, err)
	must(t, db.Close())
	_, port, _ := strings.Cut(address, ":")
	must(t, os.WriteFile(filepath.Join(dir, "conf"), fmt.Appendf(nil, glewlwydConfig, port, "http://"+address), 0o600))
	Run(t, dir, address, "glewlwyd", "--config-file", "conf")

	jar, _ := cookiejar.New(nil)
	p := &Provider{
		Issuer: "http://" + address + "/api/oidc", ClientID: "parascope", ClientSecret: rand.Text(),
		t: t, api: "http://" + address + "/api", admin: &http.Client{Jar: jar},
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	must(t, err)
	p.call(p.admin, "POST /auth/", object{"username": "admin", "password": "password"}) // of the new database
	p.call(p.admin, "POST /mod/plugin/", object{"module": "oidc", "name": "oidc", "parameters": object{
		"iss": p.Issuer, "jwt-type": "rsa", "jwt-key-size": "256", "jwks-show": true,
		"key":  string(asPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))),
		"cert": string(asPEM("PUBLIC KEY", public)),

		"auth-type-code-enabled": true, "pkce-allowed": true, "pkce-required": true, "email-claim": "mandatory",
		"claims": []object{{
			"name": "email_verified", "user-property": "name", "type": "boolean", "mandatory": true,
			"boolean-value-true": "true", "boolean-value-false": "false",
		}},
	}})
	p.call(p.admin, "POST /client/", object{
		"client_id": p.ClientID, "confidential": true, "password": p.ClientSecret, "redirect_uri": []string{callback},
		"authorization_type": []string{"code"}, "token_endpoint_auth_method": []string{"client_secret_basic"},
	})
	return p
}

// SignIn makes a user, and does what the provider's sign-in page would, for a browser that has been sent to that page.
func (p *Provider) SignIn(browser *http.Client, asked *url.URL, email string, verified bool) (next string) {
	p.t.Helper()
	user := object{
		"username": email, "password": rand.Text(), "email": email, "name": fmt.Sprint(verified), "scope": []string{"openid"},
	}
	p.call(p.admin, "POST /user/", user)
	p.call(browser, "POST /auth/", user)
	p.call(browser, "PUT /auth/grant/"+p.ClientID, object{"scope": "openid"})
	return asked.Query().Get("callback_url") + "&g_continue"
}

func (p *Provider) call(client *http.Client, route string, body object) {
	p.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	text, _ := json.Marshal(body)
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.api+path, bytes.NewReader(text))
	must(p.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	must(p.t, err)
	defer response.Body.Close()
	if said, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		p.t.Fatalf("the provider answers %s with %s: %s", route, response.Status, said)
	}
}
