package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"

	"github.com/celgate/celgate/llm/internal/fault"
)

// maxResponseBytes bounds a response's body: an answer with its reasoning, or a list of models.
const maxResponseBytes = 4 << 20

// transport carries one request of go-openai's to an endpoint. A failure that
// the server reports is returned as a [*fault.Fault].
type transport struct {
	endpoint *endpoint
	// bodyKeys replace keys of the request's body. A JSON null removes one.
	bodyKeys map[string]json.RawMessage
}

func (t *transport) Do(plain *http.Request) (*http.Response, error) {
	request, err := t.complete(plain)
	if err != nil {
		return nil, err
	}
	// A redirect would send the key and the evidence to an address that nobody configured.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes))
	_ = response.Body.Close()
	// A failing status counts even if its body broke off.
	if f := fault.Read(response.StatusCode, response.Header, body); f != nil {
		return nil, f
	}
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// complete gives a request the endpoint's address, headers and body keys.
func (t *transport) complete(plain *http.Request) (*http.Request, error) {
	var body []byte
	if plain.Body != nil {
		var keys map[string]json.RawMessage
		err := json.NewDecoder(plain.Body).Decode(&keys)
		if err != nil {
			return nil, err
		}
		maps.Copy(keys, t.bodyKeys)
		maps.DeleteFunc(keys, func(_ string, value json.RawMessage) bool { return string(bytes.TrimSpace(value)) == "null" })
		if body, err = json.Marshal(keys); err != nil {
			return nil, err
		}
	}
	address := t.endpoint.base.JoinPath(plain.URL.Path).String()
	request, err := http.NewRequestWithContext(plain.Context(), plain.Method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, plain.Header)
	maps.Copy(request.Header, t.endpoint.header)
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host // net/http ignores the header.
	}
	return request, nil
}
