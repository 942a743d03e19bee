package machine

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"
)

// Listeners returns the local addresses on which a TCP port listens. It reads
// the kernel's tables, so the listener notices nothing.
func Listeners(_ context.Context, port uint16) ([]string, error) {
	v4, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return nil, err
	}
	v6, err := os.ReadFile("/proc/net/tcp6")
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // IPv6 can be switched off
		return nil, err
	}
	const listening = "0A"
	suffix := fmt.Sprintf(":%04X", port)
	var addresses []string
	for row := range strings.Lines(string(v4) + string(v6)) {
		// A row reads "N: LOCAL:PORT REMOTE:PORT STATE ...".
		fields := strings.Fields(row)
		if len(fields) < 4 || fields[3] != listening {
			continue
		}
		if local, found := strings.CutSuffix(fields[1], suffix); found {
			addresses = append(addresses, address(local))
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}

// address reads an IP address printed as 32-bit words in the machine's byte order.
func address(words string) string {
	raw, _ := hex.DecodeString(words)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	ip, _ := netip.AddrFromSlice(raw)
	return ip.Unmap().String()
}
