package webhook

import (
	"testing"

	"github.com/stance/stance/internal/app/serve/delivery"
)

func TestLinkIsResolvedForEachMessage(t *testing.T) {
	var page string
	h := Hook{PageURL: func() string { return page }}
	for _, page = range []string{"http://192.168.1.20:8642", "http://192.168.1.77:8642"} {
		if _, header := h.encodeMessage(&delivery.Message{}); header.Get("Click") != page {
			t.Errorf("Click is %q, expected %q", header.Get("Click"), page)
		}
	}
}
