package redis_test

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy stands between a store and its Redis, and fails as a network does.
type proxy struct {
	url string
	// Nothing passes while stalled is locked.
	stalled sync.RWMutex
	// loseReply counts writes down. At zero, the connection is cut in place of the reply.
	loseReply atomic.Int64
	// requests counts the round trips.
	requests atomic.Int64
}

func newProxy(t *testing.T, address string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{url: "redis://" + listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", address)
			if err != nil {
				_ = client.Close()
				continue
			}
			var cut atomic.Bool
			go p.copy(server, client, func(request []byte) bool {
				p.requests.Add(1)
				cut.Store(bytes.Contains(request, []byte("evalsha")) && p.loseReply.Add(-1) == 0)
				return true
			})
			go p.copy(client, server, func([]byte) bool { return !cut.Load() })
		}
	}()
	return p
}

func (p *proxy) copy(to, from net.Conn, passes func([]byte) bool) {
	defer func() { _ = to.Close() }()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !passes(buffer[:n]) {
			return
		}
		p.stalled.RLock()
		_, err = to.Write(buffer[:n])
		p.stalled.RUnlock()
		if err != nil {
			return
		}
	}
}
