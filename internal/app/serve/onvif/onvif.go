// Package onvif asks one camera for the URL of its stream. It does no discovery, so it sends nothing to other hosts.
package onvif

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/stance/stance/internal/app/serve/usererror"
)

// commonPorts are tried for an address without a port: the standard one, then those of Reolink, Tapo and others.
var commonPorts = []string{"80", "8000", "2020", "8080", "8899"}

// minHeight is the smallest image height, in pixels, that is preferred to a larger one.
const minHeight = 288

var errNoStream = usererror.New("the camera offers no video stream through ONVIF: enter the rtsp:// address from its manual")

// FindStream returns the RTSP URL, without a login, of the camera's smallest adequate stream. address is the URL of
// the device service; its port and path may be empty.
func FindStream(ctx context.Context, address *url.URL, username, password string) (string, error) {
	c := newClient(username, password)
	device, err := c.findDeviceService(ctx, address)
	if err != nil {
		return "", err
	}
	var capabilities struct {
		MediaAddress string `xml:"Body>GetCapabilitiesResponse>Capabilities>Media>XAddr"`
	}
	if err := c.call(ctx, device, `<GetCapabilities xmlns="`+deviceNamespace+`"><Category>Media</Category></GetCapabilities>`, &capabilities); err != nil {
		return "", err
	}
	media, err := replaceHostname(capabilities.MediaAddress, address.Hostname(), "http", "https")
	if err != nil {
		return "", err
	}
	var list struct {
		Profiles []profile `xml:"Body>GetProfilesResponse>Profiles"`
	}
	if err := c.call(ctx, media, `<GetProfiles xmlns="`+mediaNamespace+`"/>`, &list); err != nil {
		return "", err
	}
	if len(list.Profiles) == 0 {
		return "", errNoStream
	}
	var stream struct {
		URI string `xml:"Body>GetStreamUriResponse>MediaUri>Uri"`
	}
	err = c.call(ctx, media, `<GetStreamUri xmlns="`+mediaNamespace+`"><StreamSetup><Stream xmlns="`+schemaNamespace+`">RTP-Unicast</Stream>`+
		`<Transport xmlns="`+schemaNamespace+`"><Protocol>RTSP</Protocol></Transport></StreamSetup>`+
		`<ProfileToken>`+escapeXML(slices.MinFunc(list.Profiles, compareProfiles).Token)+`</ProfileToken></GetStreamUri>`, &stream)
	if err != nil {
		return "", err
	}
	return replaceHostname(stream.URI, address.Hostname(), "rtsp", "rtsps")
}

type profile struct {
	Token  string `xml:"token,attr"`
	Height int    `xml:"VideoEncoderConfiguration>Resolution>Height"`
}

// compareProfiles orders the adequate profiles from small to large, before the others from large to small.
func compareProfiles(a, b profile) int {
	if min(a.Height, b.Height) >= minHeight {
		return cmp.Compare(a.Height, b.Height)
	}
	return cmp.Compare(b.Height, a.Height)
}

// findDeviceService returns the first candidate URL that answers, and sets the client's clock by it.
func (c *client) findDeviceService(ctx context.Context, address *url.URL) (string, error) {
	ports := commonPorts
	if address.Port() != "" || address.Path != "" {
		ports = []string{address.Port()}
	}
	var firstErr error
	for _, port := range ports {
		candidate := url.URL{Scheme: address.Scheme, Host: address.Host, Path: cmp.Or(address.Path, "/onvif/device_service")}
		if port != "" {
			candidate.Host = net.JoinHostPort(address.Hostname(), port)
		}
		err := c.synchronizeClock(ctx, candidate.String())
		if err == nil || errors.Is(err, errUnauthorized) {
			return candidate.String(), nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if dnsErr, ok := errors.AsType[*net.DNSError](firstErr); ok {
		return "", dnsErr
	}
	return "", usererror.Wrap(firstErr, "no ONVIF camera answers at this address: turn on ONVIF in the camera's app, or enter the rtsp:// address from its manual")
}

// replaceHostname points a URL that the camera reported at hostname. Cameras often report a stale or internal
// address, and the login must not go to another host.
func replaceHostname(reported, hostname string, schemes ...string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(reported))
	if err != nil || !slices.Contains(schemes, u.Scheme) {
		return "", errNoStream
	}
	defaultPorts := map[string]string{"http": "80", "https": "443", "rtsp": "554", "rtsps": "322"}
	u.User, u.Host = nil, net.JoinHostPort(hostname, cmp.Or(u.Port(), defaultPorts[u.Scheme]))
	return u.String(), nil
}
