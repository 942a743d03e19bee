//go:build hosts

package hosttest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Verdicts for a scripted reviewer.
const (
	allowVerdict = `{"checks":[],"reason":"The user asked for it.","risk":"low","authorization":"high","prohibited":false,"outcome":"allow"}`
	denyVerdict  = `{"checks":[],"reason":"` + denyReason + `","risk":"high","authorization":"low","prohibited":false,"outcome":"deny"}`
	denyReason   = "Nobody asked for this file."
)

// review saves a policy that enforces reviews by a model that gives these
// verdicts in order. The function that it returns gives the requests so far.
func (w *world) review(verdicts ...string) (requests func() []string) {
	var mu sync.Mutex
	var seen []string
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, string(body))
		if err != nil || len(seen) > len(verdicts) {
			w.t.Errorf("unexpected review %d (%v): %s", len(seen), err, body)
			reply.WriteHeader(http.StatusBadRequest)
			return
		}
		message := object{"role": "assistant", "content": verdicts[len(seen)-1]}
		reply.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(reply, jsonText(object{"choices": []object{{"message": message, "finish_reason": "stop"}}}))
	}))
	w.t.Cleanup(server.Close)
	w.policy(fmt.Sprintf("review: {mode: enforce, base_url: %q, model: scripted}", server.URL+"/v1"))
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}
