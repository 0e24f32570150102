package access

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"

	"rsc.io/qr"
)

// resolveAddress replaces an unspecified listening address with the machine's current LAN address.
func resolveAddress(listening netip.AddrPort) netip.AddrPort {
	host := listening.Addr().Unmap()
	if host.IsUnspecified() {
		host = selectLANAddress(getLocalAddresses())
	}
	return netip.AddrPortFrom(host, listening.Port())
}

// getLocalAddresses is a variable so that tests can change the machine's address.
var getLocalAddresses = listLocalAddresses

func listLocalAddresses() (all []netip.Addr) {
	interfaces, _ := net.Interfaces() // without them, only loopback is offered
	for _, i := range interfaces {
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			if prefix, err := netip.ParsePrefix(a.String()); err == nil && i.Flags&net.FlagRunning != 0 {
				all = append(all, prefix.Addr())
			}
		}
	}
	return all
}

// selectLANAddress returns the address that is most likely on the LAN. Containers and VPNs tend to use the later ranges.
func selectLANAddress(addresses []netip.Addr) netip.Addr {
	for _, network := range []string{"192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "0.0.0.0/0"} {
		prefix := netip.MustParsePrefix(network)
		if i := slices.IndexFunc(addresses, func(a netip.Addr) bool { return prefix.Contains(a) && a.IsGlobalUnicast() }); i >= 0 {
			return addresses[i]
		}
	}
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// EncodeQRImage is a link as a QR code in PNG.
func EncodeQRImage(link string) ([]byte, error) {
	code, err := qr.Encode(link, qr.M)
	if err != nil {
		return nil, err
	}
	return code.PNG(), nil
}

// EncodeQRText is a link as a QR code for a terminal, black on white whatever its colors, with two rows to a line.
func EncodeQRText(link string) (string, error) {
	code, err := qr.Encode(link, qr.L)
	if err != nil {
		return "", err
	}
	const quietZone = 2 // modules of margin
	blocks := map[[2]bool]string{{true, false}: "▀", {false, true}: "▄", {true, true}: "█"}
	var text strings.Builder
	for y := -quietZone; y < code.Size+quietZone; y += 2 {
		text.WriteString("\x1b[30;107m")
		for x := -quietZone; x < code.Size+quietZone; x++ {
			text.WriteString(cmp.Or(blocks[[2]bool{code.Black(x, y), code.Black(x, y+1)}], " "))
		}
		text.WriteString("\x1b[0m\n")
	}
	return text.String(), nil
}
