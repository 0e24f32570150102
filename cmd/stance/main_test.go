package main

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// asProgram makes the test binary act as stance.
const asProgram = "STANCE_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

// syncBuffer is an output that can be read while a process writes it.
type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// process is killed at the end of its test at the latest.
type process struct {
	*exec.Cmd
	t        *testing.T
	out, log syncBuffer
	ended    chan struct{}
}

func newProcess(t *testing.T, dir, program string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...), t: t, ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr, p.WaitDelay = dir, &p.out, &p.log, time.Second
	p.Env = append(os.Environ(), asProgram+"=1", "TMPDIR="+dir)
	return p
}

// stance takes a command line whose words are separated by spaces, to run in dir.
func stance(t *testing.T, dir, line string) *process {
	program, err := os.Executable()
	must(t, err)
	return newProcess(t, dir, program, strings.Fields(line)...)
}

func (p *process) start() *process {
	p.t.Helper()
	must(p.t, p.Start())
	go func() {
		_ = p.Wait()
		close(p.ended)
	}()
	p.t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.ended
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// expect runs the process to its end, and requires the exit status and each text in one of its outputs.
func (p *process) expect(status int, texts ...string) *process {
	p.t.Helper()
	if p.Process == nil {
		p.start()
	}
	waitUntil(p.t, "the end of "+strings.Join(p.Args[1:], " "), func() bool { return !p.running() })
	all := p.out.String() + p.log.String()
	if got := p.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%q: exit %d, expected %d:\n%.2000s", p.Args[1:], got, status, all)
	}
	for _, text := range texts {
		if !strings.Contains(all, text) {
			p.t.Fatalf("%q: no %q in:\n%.2000s", p.Args[1:], text, all)
		}
	}
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	const timeout = 3 * time.Minute // far longer than anything takes, even on a busy machine
	for start := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > timeout {
			t.Fatalf("timed out waiting for %s", description)
		}
	}
}

// listenOSC returns a UDP socket on a free loopback port.
func listenOSC(t *testing.T) *net.UDPConn {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	must(t, socket.SetReadDeadline(time.Now().Add(3*time.Minute)))
	return socket
}
