package sandboxprobe

import (
	"context"
	"strings"
	"time"
)

// bounded returns what work gives, unless ctx ends or limit passes first. A
// system call on a stalled mount cannot be interrupted, so work runs apart.
func bounded[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	var zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := work(ctx)
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		if r.err != nil && ctx.Err() != nil {
			return zero, ctx.Err()
		}
		return r.value, r.err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// cut shortens text to limit bytes, mark included. It prefers the end of a line
// or word, because half a secret would no longer be recognised and redacted.
func cut(text string, limit int, mark string) string {
	text = text[:min(len(text), limit-len(mark)-1)]
	for _, ends := range []string{"\n", " \t,;"} {
		if end := strings.LastIndexAny(text, ends); end > len(text)/2 {
			text = text[:end]
			break
		}
	}
	return strings.ToValidUTF8(text, "") + "\n" + mark
}
