package access

import (
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSelectLANAddressSkipsLoopbackAndContainers(t *testing.T) {
	var addresses []netip.Addr
	for _, text := range []string{"127.0.0.1", "fe80::1", "172.17.0.1", "192.168.1.20"} {
		addresses = append(addresses, netip.MustParseAddr(text))
	}
	if got := selectLANAddress(addresses); got != addresses[3] {
		t.Errorf("chose %v", got)
	}
}

func TestShortTokenIsAcceptedOnlyOnLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{"127.0.0.1:80": true, "[::1]:80": true, "0.0.0.0:80": false, "192.168.1.20:80": false} {
		public := NewEndpoint(netip.MustParseAddrPort(address), false, "").IsPublic()
		if err := Token("short").Check(public); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestPageURLFollowsTheMachinesAddress(t *testing.T) {
	defer func() { getLocalAddresses = listLocalAddresses }()
	endpoint := NewEndpoint(netip.MustParseAddrPort("[::]:8642"), false, "")
	for _, address := range []string{"192.168.1.20", "10.0.0.7"} {
		getLocalAddresses = func() []netip.Addr { return []netip.Addr{netip.MustParseAddr(address)} }
		if got := endpoint.PublicURL(); got != "http://"+address+":8642" {
			t.Errorf("at %s the URL is %s", address, got)
		}
	}
}

func TestLoginCodeIsValidOnceWithinItsLifetimeAndRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		address := netip.MustParseAddrPort("127.0.0.1:80")
		endpoint := NewEndpoint(address, false, "")
		newCode := func() string { return strings.Split(endpoint.NewLink(), "#code=")[1] }
		first, second := newCode(), newCode()
		time.Sleep(LinkLifetime - time.Second)
		if NewEndpoint(address, false, "").RedeemCode(first) || endpoint.RedeemCode("1"+first) || endpoint.RedeemCode("") {
			t.Error("accepted a code that this run has not signed")
		}
		if !endpoint.RedeemCode(first) || endpoint.RedeemCode(first) {
			t.Error("expected a code to be valid exactly once")
		}
		if time.Sleep(2 * time.Second); endpoint.RedeemCode(second) {
			t.Error("accepted an expired code")
		}
	})
}
