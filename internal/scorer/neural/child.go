package neural

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"

	"parascope/internal/scorer/neural/nvidia"
)

// childVariable marks the scoring child. Its argument, childArgument, is only there to be seen in a list of processes.
const (
	childVariable = "PARASCOPE_SCORING_CHILD"
	childArgument = "scoring-process"
)

// RunChildIfAsked serves and exits if this process was started as the scoring child, and otherwise returns at once.
// It must be the first call in main, and in the TestMain of any package whose tests call Start.
func RunChildIfAsked() {
	if os.Getenv(childVariable) == "" {
		return
	}
	// The parent decides what Ctrl-C means.
	signal.Ignore(os.Interrupt)
	// The heap is mostly cached embeddings, which are free to scan and costly to double.
	debug.SetGCPercent(25)
	replies, err := prepareChild()
	if err == nil {
		err = serve(os.Stdin, replies)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

// child is the scoring process's end of the pipes.
type child struct {
	loaded chan struct{} // closed once engine is set
	engine *engine

	mu      sync.Mutex
	replies *gob.Encoder
	running map[uint64]context.CancelFunc
}

// serve returns as soon as the requests end, even in the middle of loading. That is how the child follows a parent
// that was killed.
func serve(requests io.Reader, replies io.Writer) error {
	decoder := gob.NewDecoder(bufio.NewReader(requests))
	var load loadRequest
	if err := decoder.Decode(&load); err != nil {
		return fmt.Errorf("read the model to load: %w", err)
	}
	c := &child{loaded: make(chan struct{}), replies: gob.NewEncoder(replies), running: map[uint64]context.CancelFunc{}}
	go c.load(load)
	for {
		var request scoreRequest
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read the next request: %w", err)
		}
		if request.Cancel {
			c.stop(request.ID)
		} else {
			c.start(request)
		}
	}
}

func (c *child) load(request loadRequest) {
	var engine *engine
	var reply loadReply
	var err error
	if request.OnlyDescribeGPU {
		reply.GPU, err = nvidia.Describe(request.GPU)
	} else {
		engine, reply, err = loadEngine(request)
	}
	if err != nil {
		c.send(loadReply{Error: err.Error()})
		return
	}
	c.engine = engine
	close(c.loaded)
	c.send(reply)
}

func (c *child) start(request scoreRequest) {
	ctx, cancel := context.WithCancel(context.Background())
	c.mu.Lock()
	c.running[request.ID] = cancel
	c.mu.Unlock()
	go func() {
		defer c.stop(request.ID)
		<-c.loaded
		scores, err := c.engine.score(ctx, request)
		reply := scoreReply{ID: request.ID, Scores: scores}
		if err != nil {
			reply.Error = err.Error()
		}
		c.send(reply)
	}()
}

func (c *child) stop(id uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel, ok := c.running[id]; ok {
		cancel()
		delete(c.running, id)
	}
}

func (c *child) send(reply any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// This fails only when the parent is gone, and then the requests end too.
	_ = c.replies.Encode(reply)
}
