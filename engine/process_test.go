package engine_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/internal/slots"
	"github.com/celgate/celgate/engine/internal/state"
	"github.com/celgate/celgate/engine/store"
	"github.com/celgate/celgate/llm"
)

const storeVariable = "ENGINE_TEST_STORE"

// reviewAsChild has a call reviewed. The review says that it runs, and lasts until the input ends.
func reviewAsChild(t *testing.T, dir string) {
	files, err := store.OpenFiles(dir)
	equal(t, "error", err, nil)
	a := newAgent(t, enforcing+"  concurrency: 2", engine.WithStore(files), engine.WithReviewer(reviewerFunc(
		func(context.Context, llm.Request) (llm.Review, error) {
			fmt.Println("reviewing")
			_, err := io.ReadAll(os.Stdin)
			return allowed, err
		})))
	a.check(leaving("", "npm ci"), engine.Allow)
}

func TestConcurrencyHoldsAcrossProcesses(t *testing.T) {
	if dir := os.Getenv(storeVariable); dir != "" {
		reviewAsChild(t, dir)
		return
	}
	const processes, limit = 5, 2
	dir := t.TempDir()
	files, err := store.OpenFiles(dir)
	equal(t, "error", err, nil)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var children sync.WaitGroup
	defer children.Wait()
	defer cancel()
	running := make(chan io.Closer, processes)
	for range processes {
		children.Go(func() { equal(t, "the child's error", runChild(ctx, t.Name(), dir, running), nil) })
	}

	for left := processes; left > 0; left-- {
		for queued := 0; queued != left || len(running) < min(left, limit); time.Sleep(5 * time.Millisecond) {
			value, err := files.Get(ctx, slots.Key)
			if err != nil {
				t.Fatalf("with %d left, %d are queued and %d run: %v", left, queued, len(running), err)
			}
			queue, _ := state.DecodeQueue(value, time.Now())
			queued = len(queue)
		}
		equal(t, "reviews at once", len(running), min(left, limit))
		equal(t, "error", (<-running).Close(), nil)
	}
	children.Wait()
}

// runChild sends the child's input to running once its review has begun.
func runChild(ctx context.Context, test, dir string, running chan<- io.Closer) error {
	child := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+test+"$") //nolint:gosec // It is this test.
	child.Env = append(os.Environ(), storeVariable+"="+dir)
	in, err := child.StdinPipe()
	if err != nil {
		return err
	}
	out, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	var said string
	for lines := bufio.NewScanner(out); lines.Scan(); said += lines.Text() + "\n" {
		if lines.Text() == "reviewing" {
			running <- in
		}
	}
	if err := child.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}
