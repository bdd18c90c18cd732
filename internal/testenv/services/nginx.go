package services

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"parascope/internal/testenv"
)

const nginxConfig = `daemon off; master_process off; pid pid; error_log stderr; events {}
http {
	access_log off;
	client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
	%s
	server {
		listen %s ssl; ssl_certificate tls.pem; ssl_certificate_key tls.pem;
		%s
	}
}`

// Nginx serves TLS at an address, with the given directives in its http and server blocks. It returns a transport that
// trusts its certificate.
func Nginx(t testing.TB, address, inHTTP, inServer string) http.RoundTripper {
	t.Helper()
	program, err := exec.LookPath("nginx")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/nginx"); err != nil {
			testenv.Unavailable(t, "nginx is not installed")
		}
	}
	lender := httptest.NewTLSServer(nil) // of its certificate
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "tls.pem"),
		append(asPEM("CERTIFICATE", lender.Certificate().Raw), asPEM("PRIVATE KEY", key)...), 0o600))
	must(t,
		os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, inHTTP, address, inServer), 0o600))
	Run(t, dir, address, program, "-p", dir, "-c", "nginx.conf")
	return lender.Client().Transport
}

func asPEM(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
