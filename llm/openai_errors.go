package llm

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/celgate/celgate/llm/internal/fault"
)

// overflowError says that a prompt does not fit the model's context.
type overflowError string

func (e overflowError) Error() string      { return string(e) }
func (overflowError) Is(target error) bool { return target == ErrTooLarge }

// classify sorts a failure by its type. Only the error of ctx is wrapped: any
// other may hold the address, or a secret that the server echoed.
func (o *OpenAI) classify(ctx context.Context, err error) *ModelError {
	if ctx.Err() != nil {
		return &ModelError{Temporary: errors.Is(ctx.Err(), context.DeadlineExceeded), Err: ctx.Err()}
	}
	if reported, ok := errors.AsType[*fault.Fault](err); ok {
		return o.reported(reported)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &ModelError{Err: fmt.Errorf("the reply is larger than %d MiB", maxResponseBytes>>20)}
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return &ModelError{
			Temporary: !isWrongAddress(failed.Err),
			Err:       errors.New("the server cannot be reached: " + o.secrets.Quote(failed.Err.Error())),
		}
	}
	return &ModelError{Temporary: true, Err: errors.New("the reply cannot be read: " + o.secrets.Quote(err.Error()))}
}

func (o *OpenAI) reported(f *fault.Fault) *ModelError {
	text := "the server reported an error"
	if f.Status != 0 {
		text = strings.TrimSpace(fmt.Sprintf("the server answered %d %s", f.Status, http.StatusText(f.Status)))
	}
	if f.Status/100 == 3 {
		text += ", and redirects are not followed"
	} else if detail := cmp.Or(f.Message, f.Code, f.Type); detail != "" {
		text += ": " + o.secrets.Quote(detail)
	}
	err := errors.New(text)
	if f.Overflow() {
		err = overflowError(text)
	}
	return &ModelError{Status: f.Status, Temporary: f.Temporary(), RetryAfter: f.RetryAfter, Err: err}
}

// isWrongAddress tells a mistake in the settings from an outage.
func isWrongAddress(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.IsNotFound
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch)
}
