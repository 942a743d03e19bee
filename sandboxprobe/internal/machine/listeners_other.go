//go:build !linux

package machine

import (
	"context"
	"net"
	"strconv"
)

// Listeners returns the loopback addresses on which a TCP port listens. It
// connects, sends nothing and hangs up.
func Listeners(ctx context.Context, port uint16) ([]string, error) {
	var addresses []string
	var dialer net.Dialer
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(int(port)))); err == nil {
			_ = conn.Close()
			addresses = append(addresses, host)
		}
	}
	return addresses, ctx.Err()
}
