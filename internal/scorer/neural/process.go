package neural

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"parascope/internal/scorer"

	"golang.org/x/sync/semaphore"

	"parascope/internal/base/host"
)

var errClosed = errors.New("the scorer is closed")

// allCalls is more than will ever be in progress at once.
const allCalls = 1 << 30

// process is the parent's end of the pipes to a scoring child.
type process struct {
	cmd      *exec.Cmd
	stderr   stderrLog
	requests chan scoreRequest
	loaded   chan loadReply
	nextID   atomic.Uint64
	waiting  sync.Map // request id -> chan scoreReply
	closing  atomic.Bool

	calls    *semaphore.Weighted       // of which each call in progress holds one
	lastCall atomic.Pointer[time.Time] // when it ended
	gaveWay  atomic.Bool

	limits    scorer.Limits
	overLimit atomic.Pointer[overLimit] // set before the child is killed for it

	exited chan struct{} // closed once err is set
	err    error
}

// startProcess starts a child and waits until it has loaded the model.
func startProcess(
	ctx context.Context, load loadRequest, libraryDirs []string, limits scorer.Limits,
) (*process, loadReply, error) {
	if os.Getenv(childVariable) != "" {
		return nil, loadReply{}, errors.New("this program does not call scorer.RunChildIfAsked first")
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, loadReply{}, fmt.Errorf("find this program, to start the scoring process: %w", err)
	}
	// The child runs as our user, who could otherwise read our secrets under /proc.
	_ = host.HideFromChildren() // a sandbox that refuses this should still score
	p := &process{
		limits:   limits,
		calls:    semaphore.NewWeighted(allCalls),
		cmd:      exec.Command(executable, childArgument),
		requests: make(chan scoreRequest),
		loaded:   make(chan loadReply, 1),
		exited:   make(chan struct{}),
	}
	p.cmd.Env, p.cmd.Stderr, p.cmd.SysProcAttr = childEnvironment(os.Environ(), libraryDirs), &p.stderr, ownProcessGroup()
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
	go p.write(stdin, load)
	go p.read(stdout)
	if limits.Memory > 0 {
		go p.watchMemory()
	}
	defer p.deadline(limits.LoadTimeout, "load", "--load-timeout")()

	select {
	case reply := <-p.loaded:
		switch {
		case reply.Error != "":
			err = errors.New(reply.Error)
		case p.checkMemory(): // a small model may load between two looks
			return p, reply, nil
		default:
			<-p.exited
			err = p.err
		}
	case <-p.exited:
		err = p.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	p.close()
	return nil, loadReply{}, err
}

// write stops at the first failure, which means that the child is gone. It is read that says why.
func (p *process) write(stdin io.Writer, load loadRequest) {
	encoder := gob.NewEncoder(stdin)
	err := encoder.Encode(load)
	for err == nil {
		select {
		case request := <-p.requests:
			err = encoder.Encode(request)
		case <-p.exited:
			return
		}
	}
}

func (p *process) read(stdout io.Reader) {
	decoder := gob.NewDecoder(bufio.NewReader(stdout))
	var loaded loadReply
	err := decoder.Decode(&loaded)
	if err == nil {
		p.loaded <- loaded
	}
	for err == nil {
		var reply scoreReply
		if err = decoder.Decode(&reply); err != nil {
			break
		}
		if waiter, ok := p.waiting.LoadAndDelete(reply.ID); ok {
			waiter.(chan scoreReply) <- reply
		}
	}

	// A child that has ended keeps its own exit status. One that only garbled a reply is killed.
	kill := time.AfterFunc(2*time.Second, func() { _ = p.cmd.Process.Kill() })
	_ = p.cmd.Wait() // ProcessState says more
	kill.Stop()
	p.err = errClosed
	if p.gaveWay.Load() {
		p.err = errGaveWay
	} else if !p.closing.Load() {
		deaths.Add(1)
		p.err = deathError(p.cmd.ProcessState.String(), p.stderr.String())
		if reason := p.overLimit.Load(); reason != nil {
			p.err = *reason
		}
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
	if err := p.calls.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.calls.Release(1)
	defer func() { p.lastCall.Store(new(time.Now())) }()
	request.ID = p.nextID.Add(1)
	replies := make(chan scoreReply, 1)
	p.waiting.Store(request.ID, replies)
	defer p.waiting.Delete(request.ID)
	defer p.deadline(p.limits.ShardTimeout, "finish a shard", "--shard-timeout")()
	if err := p.send(ctx, request); err != nil {
		return nil, err
	}
	select {
	case reply := <-replies:
		if reply.Error != "" {
			return nil, errors.New(reply.Error)
		}
		return reply.Scores, nil
	case <-p.exited:
		return nil, p.err
	case <-ctx.Done():
		// A child that can no longer be told has stopped anyway.
		go func() { _ = p.send(context.WithoutCancel(ctx), scoreRequest{ID: request.ID, Cancel: true}) }()
		return nil, ctx.Err()
	}
}

func (p *process) send(ctx context.Context, request scoreRequest) error {
	select {
	case p.requests <- request:
		return nil
	case <-p.exited:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// close ends the child and waits for it. The child holds nothing that needs saving.
func (p *process) close() {
	p.closing.Store(true)
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// The child runs graphs that users upload, so it inherits only what a loader, a GPU or the Go runtime reads.
var (
	inheritedVariables = []string{
		"PATH", "HOME", "LANG", "TMPDIR", "TMP", "TEMP", "SYSTEMROOT", "WINDIR", "USERPROFILE", "LOCALAPPDATA", "APPDATA",
		"GOMAXPROCS", "GODEBUG", "GOTRACEBACK", "GORACE", "GOCOVERDIR", "GLIBC_TUNABLES",
	}
	inheritedPrefixes = []string{
		"LD_", "DYLD_", "NIX_LD", "LC_", "MALLOC_", "CUDA", "CUDNN_", "CUBLAS_", "NVIDIA_", "ORT_",
	}
	// secretName catches such as NVIDIA_API_KEY among those.
	secretName = regexp.MustCompile(`KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH`)
)

// childEnvironment relies on the last of two equal names being the one that counts.
func childEnvironment(parent, libraryDirs []string) []string {
	var env []string
	searched := slices.Clone(libraryDirs)
	for _, entry := range parent {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		prefixed := slices.ContainsFunc(inheritedPrefixes, func(prefix string) bool {
			return strings.HasPrefix(name, prefix)
		})
		if slices.Contains(inheritedVariables, name) || prefixed && !secretName.MatchString(name) {
			env = append(env, entry)
		}
		if name == libraryPathVariable && value != "" {
			searched = append(searched, value)
		}
	}
	if len(libraryDirs) > 0 {
		env = append(env, libraryPathVariable+"="+strings.Join(searched, string(os.PathListSeparator)))
	}
	return append(env, "ORT_DISABLE_TELEMETRY=1", childVariable+"=1")
}
