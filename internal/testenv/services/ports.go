package services

import (
	"errors"
	"net"
	"strconv"
	"sync"
	"testing"
)

// These ports lie below those that the system hands out by itself. One of those could go to any connection in the
// seconds before a server has started.
const firstPort, lastPort = 24000, 25999

// claims keeps other test binaries off a port, by holding the UDP port of that number until the tests end.
var claims sync.Map

// FreeAddress returns a loopback address at which nothing listens, and no other test will.
func FreeAddress(t testing.TB) string {
	t.Helper()
	ports, err := freePorts(1)
	if err != nil {
		t.Fatal(err)
	}
	return "127.0.0.1:" + ports[0]
}

// freePorts returns so many loopback ports, for a server that cannot choose its own.
func freePorts(n int) (ports []string, err error) {
	for number := firstPort; number <= lastPort; number++ {
		port := strconv.Itoa(number)
		claim, err := net.ListenPacket("udp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		claims.Store(port, claim)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err != nil || listener.Close() != nil {
			continue
		}
		if ports = append(ports, port); len(ports) == n {
			return ports, nil
		}
	}
	return nil, errors.New("the ports for tests are all in use")
}
