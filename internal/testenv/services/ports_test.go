package services

import (
	"net"
	"slices"
	"testing"

	"parascope/internal/testenv"
)

func TestAPortIsGivenOnceAndCanBeListenedOn(t *testing.T) {
	var given []string
	for range 3 {
		ports, err := freePorts(2)
		if err != nil || len(ports) != 2 {
			t.Fatalf("got %v, %v", ports, err)
		}
		for _, port := range ports {
			if slices.Contains(given, port) {
				t.Errorf("%s was given twice", port)
			}
			given = append(given, port)
			listener, err := net.Listen("tcp", "127.0.0.1:"+port)
			testenv.Check(t, err)
			listener.Close()
		}
	}
}
