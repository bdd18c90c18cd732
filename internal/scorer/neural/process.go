package neural

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/rpc"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"parascope/internal/base/host"
	"parascope/internal/scorer"
)

var errClosed = errors.New("the scorer is closed")

// childCommand is replaced by tests that run under an emulator.
var childCommand = exec.Command

// allCalls is more than will ever be in progress at once.
const allCalls = 1 << 30

// process is the parent's end of the pipes to a scoring child.
type process struct {
	cmd    *exec.Cmd
	stderr stderrLog
	client *rpc.Client
	nextID atomic.Uint64

	calls    *semaphore.Weighted       // of which each call in progress holds one
	lastCall atomic.Pointer[time.Time] // when it ended

	limits    scorer.Limits
	killedFor atomic.Pointer[error] // the first reason for which we killed the child

	exited chan struct{} // closed once err is set
	err    error
}

// startProcess starts a child and waits until it has loaded the model.
func startProcess(ctx context.Context, load loadRequest, limits scorer.Limits) (*process, loadReply, error) {
	if os.Getenv(childVariable) != "" {
		return nil, loadReply{}, errors.New("this program does not call neural.RunChildIfAsked first")
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, loadReply{}, fmt.Errorf("find this program, to start the scoring process: %w", err)
	}
	// The child runs as our user, who could otherwise read our secrets under /proc.
	_ = host.HideFromChildren() // a sandbox that refuses this should still score
	p := &process{
		limits: limits,
		calls:  semaphore.NewWeighted(allCalls),
		cmd:    childCommand(executable, childArgument),
		exited: make(chan struct{}),
	}
	p.cmd.Env = childEnvironment(os.Environ(), load.Library.LibraryDirs)
	p.cmd.Stderr, p.cmd.SysProcAttr = &p.stderr, ownProcessGroup()
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, loadReply{}, fmt.Errorf("start the scoring process: %w", err)
	}
	if limits.Nice > 0 {
		_ = host.LowerPriority(p.cmd.Process.Pid, limits.Nice) // fails if ours is lower still
	}
	p.client = rpc.NewClient(pipes{stdout, stdin})
	go p.wait()
	if limits.Memory > 0 {
		go p.watchMemory()
	}
	defer p.deadline(limits.LoadTimeout, "load", "--load-timeout")()

	var reply loadReply
	err = p.call(ctx, "Load", load, &reply)
	if err == nil && !p.checkMemory() { // a small model may load between two looks
		<-p.exited
		err = p.err
	}
	if err != nil {
		p.close()
		return nil, loadReply{}, err
	}
	return p, reply, nil
}

// wait records why the child ended.
func (p *process) wait() {
	_ = p.cmd.Wait() // ProcessState says more
	p.err = deathError(p.cmd.ProcessState.String(), p.stderr.String())
	if reason := p.killedFor.Load(); reason != nil {
		p.err = *reason
	}
	if errors.Is(p.err, scorer.ErrProcessDied) {
		deaths.Add(1)
	}
	close(p.exited)
}

func deathError(status, stderr string) error {
	advice := "Try again; if it dies again, the model or the ONNX Runtime library is at fault"
	if strings.Contains(status, "killed") {
		advice = "The system does this when memory runs out: free some, or use a smaller model or maximum length"
	}
	if stderr != "" {
		advice += ". It wrote:\n" + stderr
	}
	return fmt.Errorf("%w (%s). %s", scorer.ErrProcessDied, status, advice)
}

func (p *process) score(ctx context.Context, request scoreRequest) ([]float64, error) {
	return ask[float64](ctx, p, "Score", request)
}

// ask has the child work on a shard.
func ask[Value any](ctx context.Context, p *process, method string, request scoreRequest) ([]Value, error) {
	if err := p.calls.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.calls.Release(1)
	defer func() { p.lastCall.Store(new(time.Now())) }()
	request.ID = p.nextID.Add(1)
	defer p.deadline(p.limits.ShardTimeout, "finish a shard", "--shard-timeout")()
	var values []Value
	if err := p.call(ctx, method, request, &values); err != nil {
		if ctx.Err() != nil {
			go p.client.Go("child.Cancel", request.ID, nil, nil) // a child that can no longer be told has stopped anyway
		}
		return nil, err
	}
	return values, nil
}

// call returns when ctx ends, even if the child reads nothing. After an error, reply may still be written to.
func (p *process) call(ctx context.Context, method string, request, reply any) error {
	done := make(chan error, 1)
	go func() { done <- p.client.Call("child."+method, request, reply) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if _, answered := errors.AsType[rpc.ServerError](err); answered || err == nil {
			return err
		}
	}
	// A child that has ended keeps its own exit status. One that only garbled a reply is killed.
	defer time.AfterFunc(2*time.Second, func() { _ = p.cmd.Process.Kill() }).Stop()
	<-p.exited
	return p.err
}

// kill ends the child, which holds nothing that needs saving. Its calls fail with the first reason that was given.
func (p *process) kill(reason error) {
	p.killedFor.CompareAndSwap(nil, &reason)
	_ = p.cmd.Process.Kill() // fails only if it has ended already
}

// close ends the child and waits for it.
func (p *process) close() {
	p.kill(errClosed)
	<-p.exited
}

const (
	stderrKeptBytes  = 256 << 10
	stderrShownBytes = 1500
)

// stderrLog keeps the end of what the child writes to standard error. Read it only after the child has ended.
type stderrLog struct{ kept []byte }

func (l *stderrLog) Write(data []byte) (int, error) {
	l.kept = append(l.kept, data...)
	l.kept = l.kept[max(len(l.kept)-stderrKeptBytes, 0):]
	return len(data), nil
}

// String returns the last words. After a crash, those come before the Go runtime's dump of every goroutine.
func (l *stderrLog) String() string {
	words, _, _ := bytes.Cut(l.kept, []byte("\ngoroutine "))
	words = words[max(len(words)-stderrShownBytes, 0):]
	return strings.TrimSpace(strings.ToValidUTF8(string(words), ""))
}
