package main

import (
	"flag"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stance/stance/internal/synth/testclip"
)

var slowLinkMegabytes = flag.Int("slow-link-mb", 3, "size of the video in TestWorkerFinishesOverSlowLink")

// startThrottlingProxy forwards connections to target at bitsPerSecond in each direction, and returns its address.
func startThrottlingProxy(t *testing.T, target string, bitsPerSecond int) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	forward := func(to, from net.Conn) {
		defer to.Close()
		const bufferSize = 16 << 10
		_ = from.(*net.TCPConn).SetReadBuffer(4 * bufferSize) // loopback would buffer megabytes
		for buffer := make([]byte, bufferSize); ; {
			n, err := from.Read(buffer)
			time.Sleep(time.Duration(8*n) * time.Second / time.Duration(bitsPerSecond))
			if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
				return
			}
		}
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go forward(server, client)
			go forward(client, server)
		}
	}()
	return listener.Addr().String()
}

func TestWorkerFinishesOverSlowLink(t *testing.T) {
	dir := createWalkDirectory(t)
	header, frames, _ := strings.Cut(string(testclip.Walk()), "\n")
	testclip.Write(t, dir, "in/long.y4m", header+"\n"+strings.Repeat(frames, *slowLinkMegabytes*1e6/len(frames)+1))
	var serverFlags []string
	if *slowLinkMegabytes < 60 { // scale the server's slow consumer limit to the small video
		serverFlags = []string{"--config", testclip.Write(t, dir, "nats.conf", "max_pending: 1MB\n")}
	}
	server := startNATS(t, dir, serverFlags...)
	worker := stance(t, dir, "worker --nats "+startThrottlingProxy(t, server.address, 10e6)).start()
	batch := stance(t, dir, "batch --detector none in -o out --masks --nats "+server.address).start()
	waitUntil(t, "the result", func() bool { return !batch.running() || strings.Contains(server.log.String(), "Slow Consumer") })
	if log := worker.log.String() + server.log.String(); strings.Contains(log, "Slow Consumer") || strings.Contains(log, "delivery") {
		t.Fatalf("the worker was disconnected or the job was redelivered:\n%s", log)
	}
	batch.expect(0, "1 analyzed")
	checkMatchesAnalyze(t, dir, "out/long.y4m.jsonl", "--detector none in/long.y4m --json -")
}
