// Package services gives tests a real PostgreSQL and a real S3 server. A test binary starts each once, on the loopback
// address, and they end with it, however it ends.
package services

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// supervisor runs a server until its own standard input closes, and then deletes the server's folder.
const supervisor = `trap '' INT; dir=$1 signal=$2; shift 2; "$@" & read _; kill -$signal $!; wait; rm -rf "$dir"`

// lifelines are never closed: the system does that when the tests end.
var lifelines = make(chan io.Closer, 2)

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
	lifelines <- lifeline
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
