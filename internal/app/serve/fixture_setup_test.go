package serve_test

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stance/stance/internal/app/serve/event"
	"github.com/stance/stance/internal/app/serve/store"
)

// newONVIFServer returns the address of a device whose second profile is cam's stream. Like many real ones, it has
// a wrong clock, and reports an address that it does not have.
func newONVIFServer(t *testing.T, cam *rtspCamera) string {
	const clockOffset, staleHost = -30 * time.Hour, "127.0.0.2"
	_, streamPort, _ := net.SplitHostPort(cam.address)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Token   struct{ Username, Password, Nonce, Created string } `xml:"Header>Security>UsernameToken"`
			Profile string                                              `xml:"Body>GetStreamUri>ProfileToken"`
		}
		body, _ := io.ReadAll(r.Body)
		_ = xml.Unmarshal(body, &request) // the token then fails
		nonce, _ := base64.StdEncoding.DecodeString(request.Token.Nonce)
		digest := sha1.Sum([]byte(string(nonce) + request.Token.Created + cameraPassword))
		created, _ := time.Parse(time.RFC3339, request.Token.Created)
		now := time.Now().Add(clockOffset).UTC()
		_, port, _ := net.SplitHostPort(r.Host)
		var response string
		switch text := string(body); {
		case strings.Contains(text, "<GetSystemDateAndTime"):
			response = "<tds:GetSystemDateAndTimeResponse><tds:SystemDateAndTime><tt:UTCDateTime>" + now.Format("<tt:Time><tt:Hour>15</tt:Hour>"+
				"<tt:Minute>4</tt:Minute><tt:Second>5</tt:Second></tt:Time><tt:Date><tt:Year>2006</tt:Year><tt:Day>2</tt:Day>") +
				fmt.Sprintf("<tt:Month>%d</tt:Month></tt:Date></tt:UTCDateTime></tds:SystemDateAndTime></tds:GetSystemDateAndTimeResponse>", now.Month())
		case request.Token.Username != "admin" || request.Token.Password != base64.StdEncoding.EncodeToString(digest[:]) || now.Sub(created).Abs() > time.Hour:
			w.WriteHeader(http.StatusBadRequest)
			response = "<s:Fault><s:Code><s:Subcode><s:Value>ter:NotAuthorized</s:Value></s:Subcode></s:Code></s:Fault>"
		case strings.Contains(text, "<GetCapabilities"):
			response = fmt.Sprintf("<tds:GetCapabilitiesResponse><tds:Capabilities><tt:Media><tt:XAddr>http://%s:%s/onvif/media</tt:XAddr>"+
				"</tt:Media></tds:Capabilities></tds:GetCapabilitiesResponse>", staleHost, port)
		case r.URL.Path == "/onvif/media" && strings.Contains(text, "<GetProfiles"):
			for _, height := range []int{1440, 360, 120} {
				response += fmt.Sprintf(`<trt:Profiles token="p%d"><tt:VideoEncoderConfiguration><tt:Resolution><tt:Height>%[1]d</tt:Height>`+
					"</tt:Resolution></tt:VideoEncoderConfiguration></trt:Profiles>", height)
			}
			response = "<trt:GetProfilesResponse>" + response + "</trt:GetProfilesResponse>"
		case request.Profile == "p360":
			response = fmt.Sprintf("<trt:GetStreamUriResponse><trt:MediaUri><tt:Uri>rtsp://%s:%s/live?a=1&amp;b=2</tt:Uri></trt:MediaUri>"+
				"</trt:GetStreamUriResponse>", staleHost, streamPort)
		}
		fmt.Fprintf(w, `<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:tds="http://www.onvif.org/ver10/device/wsdl"
			xmlns:trt="http://www.onvif.org/ver10/media/wsdl" xmlns:tt="http://www.onvif.org/ver10/schema"><s:Body>%s</s:Body></s:Envelope>`, response)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// inbox is a server that records the text of the messages that it accepts.
type inbox struct {
	address  string
	messages syncList[string]
}

func (i *inbox) waitForMessage(t *testing.T, text string) {
	t.Helper()
	i.messages.waitFor(t, "a message with "+text, func(message string) bool { return strings.Contains(message, text) })
}

// newNtfyInbox accepts only the topic hookSecret. Its address is that topic's URL.
func newNtfyInbox(t *testing.T) *inbox {
	i := new(inbox)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/"+hookSecret {
			http.Error(w, `{"code": 40301, "error": "forbidden"}`, http.StatusForbidden)
			return
		}
		body, _ := io.ReadAll(r.Body)
		i.messages.add(fmt.Sprintf("%s\n%s\n%s", r.Header.Get("Priority"), r.Header.Get("Title"), body))
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(server.Close)
	i.address = server.URL + "/" + hookSecret
	return i
}

const mailPassword = "mailsecret &:/@"

// newMailInbox is an SMTP server with the account "home".
func newMailInbox(t *testing.T) *inbox {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	i := &inbox{address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go i.serveSMTP(textproto.NewConn(conn))
		}
	}()
	return i
}

func (i *inbox) serveSMTP(conn *textproto.Conn) {
	defer conn.Close()
	for response := "220 ready"; conn.PrintfLine("%s", response) == nil; {
		line, err := conn.ReadLine()
		switch command, argument, _ := strings.Cut(line, " "); {
		case err != nil:
			return
		case command == "EHLO":
			response = "250-mock\r\n250 AUTH PLAIN"
		case command == "AUTH" && argument != "PLAIN "+base64.StdEncoding.EncodeToString([]byte("\x00home\x00"+mailPassword)):
			response = "535 bad credentials"
		case command == "AUTH":
			response = "235 accepted"
		case command == "DATA":
			_ = conn.PrintfLine("354 continue") // a failure shows as a missing message
			text, _ := conn.ReadDotBytes()
			i.messages.add(string(text))
			response = "250 queued"
		case command == "QUIT":
			response = "221 closing"
		default:
			response = "250 ok"
		}
	}
}

// writeEmptyRoom returns the settings of a camera that costs almost nothing to analyze.
func writeEmptyRoom(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "empty.y4m")
	frame := "FRAME\n" + strings.Repeat("\x80", 64*36*3/2)
	must(t, os.WriteFile(path, []byte("YUV4MPEG2 W64 H36 F5:1\n"+strings.Repeat(frame, 100)), 0o600))
	return fmt.Sprintf("source: '%s', detector: none", path)
}

// seedStore stores events, in the order of their IDs, and activity. The service must be stopped.
func (s *service) seedStore(events []event.Event, activity map[store.BucketKey]int) {
	must(s.t, os.MkdirAll(s.data, 0o700))
	db, err := store.Open(s.t.Context(), filepath.Join(s.data, "stance.db"))
	must(s.t, err)
	for i := range events {
		if events[i].ID = int64(i + 1); events[i].Alert == event.NewAlert {
			events[i].Alert = events[i].ID
		}
		events[i].Describe(&events[0])
	}
	must(s.t, db.Save(s.t.Context(), events, nil))
	must(s.t, db.AddActivity(s.t.Context(), activity))
	must(s.t, db.Close())
}

// startWithFalls starts a service that has an empty room with an open fall alert for each name.
func startWithFalls(t *testing.T, names ...string) *service {
	settings, falls := "cameras:\n", []event.Event{}
	for _, name := range names {
		settings += fmt.Sprintf("- {name: '%s', %s}\n", name, writeEmptyRoom(t))
		falls = append(falls, event.Event{Type: event.Fall, Time: time.Now(), Camera: name, Alert: event.NewAlert, Box: [4]int{20, 20, 20, 8}})
	}
	s := newService(t, "%s", settings)
	s.seedStore(falls, nil)
	return s.start()
}

// hideModels makes the service start without the detector's model, which it then finds only in the returned directory.
func (s *service) hideModels() string {
	directory := s.t.TempDir()
	s.wrapper = []string{"env", "STANCE_MODELS=" + directory, "HOME=" + directory, "XDG_CACHE_HOME=" + directory}
	return directory
}
