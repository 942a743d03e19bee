// Package secrets keeps a request's credentials out of text that a server sends back.
package secrets

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const (
	mark          = "[hidden]"
	maxQuoteRunes = 300
	// minKeyBytes is the length from which a value is taken for a real key.
	// Shorter ones are often plain words, such as "none" or a project's name.
	minKeyBytes = 12
)

// Set holds the values to hide, longest first.
type Set []string

// Of collects the values of the headers, and the credentials and query of the address.
func Of(address *url.URL, header http.Header) Set {
	var set Set
	for name := range header {
		value := header.Get(name)
		set = append(set, value)
		if scheme, token, _ := strings.Cut(value, " "); strings.HasSuffix(name, "Authorization") || strings.EqualFold(scheme, "Bearer") {
			set = append(set, strings.TrimSpace(token))
		}
	}
	if user := address.User; user != nil {
		password, _ := user.Password()
		set = append(set, user.Username(), password, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	for _, values := range address.Query() {
		set = append(set, values...)
	}
	for _, value := range set {
		set = append(set, url.QueryEscape(value))
	}
	set = slices.DeleteFunc(set, func(value string) bool { return value == "" })
	slices.SortFunc(set, func(a, b string) int { return len(b) - len(a) })
	return set
}

// Hide replaces the values that are long enough to be keys, and so leaves a
// model's own words alone.
func (s Set) Hide(text string) string { return s.replace(text, minKeyBytes) }

// Quote makes text fit for an error: one short, printable line with no value of the set.
func (s Set) Quote(text string) string {
	words := strings.FieldsFunc(s.replace(text, 1), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxQuoteRunes {
		line = append(line[:maxQuoteRunes], '…')
	}
	return string(line)
}

func (s Set) replace(text string, minBytes int) string {
	var pairs []string
	for _, value := range s {
		if len(value) >= minBytes {
			pairs = append(pairs, value, mark)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
