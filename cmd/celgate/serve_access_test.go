//go:build unix

package main

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServeNeedsAToken(t *testing.T) {
	t.Parallel()
	s := newServed(t).start()
	for _, route := range []string{"POST /v1/events", "POST /v1/hooks/claude", "GET /metrics", "GET /", "GET /ui/feed", "POST /ui/answer", "GET /nothing"} {
		for _, token := range []string{"", "wrong", agentToken + "x", agentToken[:5]} {
			if answer := s.request(route, token, "{}").want(http.StatusUnauthorized); answer.header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s does not say how to authenticate", route)
			}
		}
	}
	s.request("GET /metrics", "", "", "Authorization", "Basic "+agentToken).want(http.StatusUnauthorized)
	s.request("GET /metrics", "", "", "Authorization", "bearer "+agentToken).want(http.StatusOK)
	s.request("GET /healthz", "", "").want(http.StatusOK, `"status":"ok"`)

	locked := s.request("GET /", "", "").want(http.StatusUnauthorized, "<html")
	wantParts(t, locked.header.Get("Content-Security-Policy"), "default-src 'none'")
	for token, role := range map[string]string{agentToken: "agent", adminToken: "admin"} {
		if got := s.request("GET /", token, "").want(http.StatusOK, locked.body).header.Get("X-Celgate-Role"); got != role {
			t.Errorf("the role is %q, want %q", got, role)
		}
	}
}

func TestServeKeepsGeneratedTokensPrivate(t *testing.T) {
	t.Parallel()
	s := newServed(t)
	s.env = nil
	s.start()
	var tokens []string
	for _, name := range []string{"token", "admin-token"} {
		path := filepath.Join(s.home, name)
		info, err := os.Stat(path)
		s.check(err)
		text, err := os.ReadFile(path)
		s.check(err)
		token := strings.TrimSpace(string(text))
		if info.Mode().Perm() != 0o600 || len(token) < 26 || strings.Contains(s.greeting+s.said(), token) {
			t.Errorf("%s has mode %v and holds %q; the server said %s", name, info.Mode(), token, s.greeting)
		}
		wantParts(t, s.greeting, path)
		tokens = append(tokens, token)
	}
	s.start()
	for _, token := range tokens {
		s.request("GET /metrics", token, "").want(http.StatusOK)
	}
	s.check(os.Chmod(filepath.Join(s.home, "token"), 0o644))
	wantParts(t, s.refusal(), "other users can reach")
}

func TestServeChecksHostAndOrigin(t *testing.T) {
	t.Parallel()
	s := newServed(t).start("--allow-host", "Gate.example")
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Host", "localhost:8787", http.StatusOK},
		{"Host", "[::1]:8787", http.StatusOK},
		{"Host", "gate.EXAMPLE", http.StatusOK},
		{"Host", "other.example", http.StatusForbidden},
		{"Host", "127.0.0.1.other.example", http.StatusForbidden},
		{"Origin", s.url, http.StatusOK},
		{"Origin", "https://gate.example", http.StatusOK},
		{"Origin", "https://other.example", http.StatusForbidden},
		{"Origin", "http://127.0.0.1:1", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
	} {
		if got := s.post(bashCall("s", "", "ls"), c.header, c.value); got.status != c.status {
			t.Errorf("%s: %s gave %d, want %d", c.header, c.value, got.status, c.status)
		}
	}
	s.request("GET /", "", "", "Host", "other.example").want(http.StatusForbidden, "--allow-host")
	s.request("GET /healthz", "", "", "Host", "other.example").want(http.StatusOK)
}

func TestServeSpeaksTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate for example.com and loopback, and a client that trusts it
	defer lender.Close()
	s, cert := newServed(t), lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	s.check(err)
	s.client = lender.Client()
	s.start("--tls-cert", s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}))),
		"--tls-key", s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))
	wantParts(t, s.url, "https://")
	s.post(bashCall("s", "1", "ls"), "Host", "example.com").want(http.StatusOK, `"outcome":"pass"`)
	s.post(bashCall("s", "1", "ls"), "Host", "other.example").want(http.StatusForbidden)
}

// refusal returns why the server does not start. Its store is wrong in any case, so it never listens.
func (s *served) refusal(flags ...string) string {
	s.tb.Helper()
	cmd := s.command(append([]string{"serve", "--listen", "127.0.0.1:0", "--store", "none"}, flags...)...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 {
		s.tb.Errorf("%q: %v", flags, cmd.ProcessState)
	}
	return string(out)
}

func TestServeRefusesABadSetUp(t *testing.T) {
	t.Parallel()
	s := newServed(t)
	for flags, cause := range map[string]string{
		"--listen 0.0.0.0:0":         "not a loopback address",
		"--listen :0":                "not a loopback address",
		"--listen :0 --behind-proxy": "--store wants",
		"--listen 8787":              "a host and a port",
		"--tls-cert a":               "tls-key",
		"--tls-cert a --tls-key b":   "reading the TLS certificate",
		"--facts missing":            `"missing" is not one`,
		"--log=":                     "--log needs a value",
		"--idle 0s":                  "--idle",
		"--allow-host http://a":      "one name",
		"--set vars.free_limit=x":    "free_limit",
	} {
		wantParts(t, s.refusal(strings.Fields(flags)...), cause)
	}
	s.env = append(s.env, "CELGATE_ADMIN_TOKEN="+agentToken)
	wantParts(t, s.refusal(), "the same token")
}
