package llm

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/sashabaranov/go-openai"
)

// maxReplyBytes bounds a response's body, reasoning included.
const maxReplyBytes = 1 << 20

// transport is an HTTP client that reads a bounded body and follows no redirect,
// which would send the evidence to an address that nobody configured.
type transport struct {
	client http.Client
}

func newTransport() *transport {
	return &transport{client: http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (t *transport) Do(request *http.Request) (*http.Response, error) {
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 3 {
		// go-openai would take this status for a success.
		_ = response.Body.Close()
		return nil, fmt.Errorf("the server answered %d, and redirects are not followed", response.StatusCode)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	return response, nil
}

// describe says in plain words why a request failed.
func describe(err error) string {
	// A RequestError may wrap an APIError that lacks the status, so it goes first.
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return fmt.Sprintf("the server answered %d %s", e.HTTPStatusCode, http.StatusText(e.HTTPStatusCode))
	}
	if e, ok := errors.AsType[*openai.APIError](err); ok {
		return fmt.Sprintf("the server answered %d %s: %s", e.HTTPStatusCode, http.StatusText(e.HTTPStatusCode), e.Message)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Sprintf("the reply is larger than %d MiB", maxReplyBytes>>20)
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		// The URL is left out, since it may hold credentials.
		return "the server cannot be reached: " + e.Err.Error()
	}
	return "the request failed: " + err.Error()
}
