package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const maxBody = 256 << 10

// refusal is an error with the status that it is sent under. Any other error is a 500.
type refusal struct {
	error
	status int
}

func refuse(status int, format string, args ...any) error {
	return &refusal{fmt.Errorf(format, args...), status}
}

// serve sends what answer returns, as JSON.
func serve[T any](answer func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		var body []byte
		value, err := answer(r)
		if err == nil {
			body, err = json.Marshal(value)
		}
		status := http.StatusOK
		if err != nil {
			status = http.StatusInternalServerError
			if refused, ok := errors.AsType[*refusal](err); ok {
				status = refused.status
			}
			body, _ = json.Marshal(Failure{Error: err.Error()}) // a string always encodes
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_, _ = w.Write(append(body, '\n'))
	})
}

// readBody takes one JSON value with no unknown key.
func readBody[T any](r *http.Request) (value T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&value); err == nil {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return value, nil
		}
		err = errors.New("text follows the JSON")
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return value, refuse(http.StatusRequestEntityTooLarge, "the request is larger than the limit of %d KiB", large.Limit>>10)
	}
	return value, refuse(http.StatusBadRequest, "reading the request: %w", err)
}

// within gives a context that ends with the request, with the console, or after d.
func (c *Console) within(r *http.Request, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(r.Context(), d)
	if c.closing.Err() != nil { // AfterFunc would get there only later
		cancel()
	}
	stop := context.AfterFunc(c.closing, cancel)
	return ctx, func() { stop(); cancel() }
}
