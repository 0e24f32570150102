package netstream

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stance/stance/internal/ffmpeg"
)

// transportProtocols are those on which ffmpeg's other network protocols are built.
const transportProtocols = "tcp,udp,tls,rtp,srtp,http,https,httpproxy,crypto,data,ffrtmphttp,ffrtmpcrypt"

// openNative lets ffmpeg connect itself. A URL that could hold a secret is passed in an ffconcat script on standard input.
func (s *Stream) openNative(scheme, rawURL string, legacyFFmpeg bool) error {
	if ffmpeg.RedactURL(rawURL) == rawURL {
		s.Args = slices.Concat(probeArgs, []string{"-i", rawURL})
		return nil
	}
	if strings.ContainsAny(rawURL, "\r\n\x00") {
		return errors.New("invalid URL: it contains a control character")
	}
	script := fmt.Sprintf("ffconcat version 1.0\nfile '%s'\n", strings.ReplaceAll(ffmpeg.EscapeURL(rawURL), "'", `'\''`))
	if !legacyFFmpeg {
		script += "option analyzeduration " + analyzeDuration + "\noption fpsprobesize 0\n"
	}
	s.Stdin = strings.NewReader(script)
	s.Args = slices.Concat(probeArgs, []string{
		"-f", "concat", "-safe", "0", "-protocol_whitelist", "pipe," + scheme + "," + transportProtocols, "-i", "pipe:0",
	})
	return nil
}
