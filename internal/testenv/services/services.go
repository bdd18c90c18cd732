// Package services gives tests real servers, such as PostgreSQL, S3 and nginx. They listen on the loopback address, and
// end with the test binary at the latest, however it ends.
package services

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// supervisor runs a server until its own standard input closes, and then deletes the server's folder.
const supervisor = `trap '' INT; dir=$1 signal=$2; shift 2; "$@" & read _; kill -$signal $!; wait; rm -rf "$dir"`

// lifelines keeps each server's standard input open. The system closes them when the tests end.
var lifelines sync.Map

func supervise(dir, stopSignal string, server ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-c", supervisor, "sh", dir, stopSignal}, server...)...)
	cmd.Dir = dir
	return cmd
}

// start starts a supervised server, and waits until it is ready.
func start(cmd *exec.Cmd, ready func(context.Context) error) error {
	log, err := os.Create(filepath.Join(cmd.Dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	lifelines.Store(cmd, lifeline)
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	for err = ready(ctx); err != nil && ctx.Err() == nil; err = ready(ctx) {
		time.Sleep(100 * time.Millisecond)
	}
	if err != nil {
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("the server did not start: %w\n%s", err, said[max(0, len(said)-4000):])
	}
	return nil
}

// Run starts a server in a folder, waits until it listens at the address, and stops it when the test ends.
func Run(t testing.TB, dir, address string, server ...string) {
	t.Helper()
	cmd := supervise(dir, "TERM", server...)
	t.Cleanup(func() {
		if lifeline, started := lifelines.Load(cmd); started {
			_, _ = lifeline.(io.Closer).Close(), cmd.Wait()
		}
	})
	err := start(cmd, func(ctx context.Context) error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	if err != nil {
		t.Fatal(err)
	}
}
