package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/stance/stance/internal/synth/testclip"
)

// natsServer keeps its port and its store over restarts.
type natsServer struct {
	*process
	address string
	args    []string
}

func startNATS(t *testing.T, dir string, args ...string) *natsServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	s := &natsServer{address: listener.Addr().String()}
	_, port, _ := net.SplitHostPort(s.address)
	s.args = append([]string{"--jetstream", "--store_dir", "store", "--addr", "127.0.0.1", "--port", port}, args...)
	s.launch(t, dir)
	return s
}

func (s *natsServer) launch(t *testing.T, dir string) {
	program := "nats-server"
	if exists("/usr/sbin", program) { // Debian's
		program = "/usr/sbin/" + program
	}
	s.process = newProcess(t, dir, program, s.args...).start()
	waitUntil(t, "nats-server", func() bool { return strings.Contains(s.log.String(), "Server is ready") })
}

func (s *natsServer) jetStream(t *testing.T) jetstream.JetStream {
	conn, err := nats.Connect(s.address)
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	return js
}

func countResults(dir string) int {
	results, _ := filepath.Glob(filepath.Join(dir, "out", "*.jsonl"))
	return len(results)
}

func TestJobsSurviveWorkerKillsAndServerRestart(t *testing.T) {
	const jobs, kinds = 500, 7
	dir := createWalkDirectory(t)
	var expected [kinds]string
	for kind := range kinds {
		frame := len(testclip.Walk()) / testclip.Frames()
		testclip.Write(t, dir, fmt.Sprintf("in/%d.y4m", kind), testclip.Walk()[:(13+kind)*frame]) // truncated, which is only a warning
		expected[kind] = stance(t, dir, fmt.Sprintf("analyze --detector none in/%d.y4m --json -", kind)).expect(0).out.String()
	}
	for i := kinds; i < jobs; i++ {
		must(t, os.Link(fmt.Sprintf("%s/in/%d.y4m", dir, i%kinds), fmt.Sprintf("%s/in/%d.y4m", dir, i)))
	}
	testclip.Write(t, dir, "in/broken.y4m", "YUV4MPEG2 broken")
	server := startNATS(t, dir)
	newWorker := func() *process { return stance(t, dir, "worker --jobs 2 --nats "+server.address).start() }
	workers := []*process{newWorker(), newWorker(), newWorker()}
	batch := stance(t, dir, "batch --detector none in -o out --patience 1s --nats "+server.address).start()

	random, kills := rand.New(rand.NewPCG(1, 2)), 0
	for next := 10; next < jobs && batch.running(); next += 5 + random.IntN(20) {
		waitUntil(t, "results", func() bool { return countResults(dir) >= next || !batch.running() })
		victim := random.IntN(len(workers))
		workers[victim].kill()
		workers[victim] = newWorker()
		if kills++; kills == 10 {
			server.kill()
			server.launch(t, dir)
		}
	}
	batch.expect(1, "reconnected to", "500 analyzed, 0 already done, 1 failed", "broken.y4m: invalid YUV4MPEG2 header")
	for i := range jobs {
		if string(testclip.Read(t, dir, fmt.Sprintf("out/%d.y4m.jsonl", i))) != expected[i%kinds] {
			t.Fatalf("the result of video %d is wrong", i)
		}
	}
	account, err := server.jetStream(t).AccountInfo(t.Context())
	if must(t, err); countResults(dir) != jobs || account.Streams != 1 {
		t.Errorf("%d results, and %d streams on the server", countResults(dir), account.Streams)
	}
	t.Logf("%d workers were killed", kills)
}

func TestJobWithoutResultIsAbandoned(t *testing.T) {
	dir := createWalkDirectory(t)
	server := startNATS(t, dir)
	batch := stance(t, dir, "batch . -o out --patience 1s --nats "+server.address).start()
	js := server.jetStream(t)
	var consumer jetstream.Consumer
	waitUntil(t, "the queue", func() bool {
		if syncBuffer, err := js.Stream(t.Context(), "STANCE_JOBS"); err == nil {
			for name := range syncBuffer.ConsumerNames(t.Context()).Name() {
				consumer, _ = syncBuffer.Consumer(t.Context(), name)
			}
		}
		return consumer != nil
	})
	next := func() jetstream.Msg {
		job, err := consumer.Next(jetstream.FetchMaxWait(time.Minute))
		must(t, err)
		return job
	}
	must(t, next().Term()) // a job that is lost is queued again
	for range 5 {
		must(t, next().Nak()) // as when a worker dies
	}
	stance(t, dir, "worker --nats "+server.address).start()
	batch.expect(1, "walk.y4m: abandoned")
}

func TestWorkersReceiveSettingsAndEnforceAllowList(t *testing.T) {
	dir := createWalkDirectory(t)
	testclip.Write(t, dir, "in/allowed/a.y4m", testclip.Walk())
	testclip.Write(t, dir, "in/allowed/list.mp4", "ffconcat version 1.0\nfile link.y4m\n")
	testclip.Write(t, dir, "in/allowed-not/b.y4m", testclip.Walk())
	testclip.Write(t, dir, "zones.yaml", zones)
	must(t, os.Symlink("../../walk.y4m", filepath.Join(dir, "in/allowed/link.y4m")))
	server := startNATS(t, dir)
	worker := stance(t, filepath.Join(dir, "in"), "worker --allow allowed --nats "+server.address).start()
	stance(t, dir, "batch in -o out --shared --settings zones.yaml --mirrored --intrinsics 300,301 --mot --nats "+server.address).
		expect(1, "1 analyzed", "b.y4m: the worker has no such file", "link.y4m: the worker has no such file", "list.mp4: a playlist")
	checkMatchesAnalyze(t, dir, "out/allowed/a.y4m.jsonl", "walk.y4m --settings zones.yaml --mirrored --json -")
	checkMatchesAnalyze(t, dir, "out/allowed/a.y4m.mot.txt", "walk.y4m --mot -")
	must(t, worker.Process.Signal(os.Interrupt))
	worker.expect(0)
	if left, _ := filepath.Glob(filepath.Join(dir, "in", "stance-worker-*")); left != nil {
		t.Errorf("the worker left %v", left)
	}
}

func TestTLSAndPasswords(t *testing.T) {
	dir := createWalkDirectory(t)
	https := httptest.NewTLSServer(nil) // for its certificate of 127.0.0.1
	https.Close()
	key, err := x509.MarshalPKCS8PrivateKey(https.TLS.Certificates[0].PrivateKey)
	must(t, err)
	testclip.Write(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	testclip.Write(t, dir, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: https.Certificate().Raw}))
	server := startNATS(t, dir, "--tls", "--tlscert", "cert.pem", "--tlskey", "key.pem", "--user", "ann", "--pass", "se/cret")
	worker := stance(t, dir, "worker --nats-ca cert.pem")
	worker.Env = append(worker.Env, "NATS_URL="+server.address, "NATS_USER=ann", "NATS_PASSWORD=se/cret")
	worker.start()
	for _, c := range []struct {
		flags   string
		status  int
		message string
	}{
		{"--nats tls://ann:se/cret@" + server.address, 1, "certificate"},
		{"--nats-ca cert.pem --nats tls://ann:secret@" + server.address, 1, "Authorization"},
		{"--nats-ca cert.pem --nats tls://%secret@" + server.address, 1, "not a URL"},
		{"--nats-ca cert.pem --nats tls://ann:se/cret@" + server.address, 0, "1 analyzed"},
	} {
		if log := stance(t, dir, "batch . -o out "+c.flags).expect(c.status, c.message).log.String(); strings.Contains(log, "cret") {
			t.Error(log)
		}
	}
}
