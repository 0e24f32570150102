package push

import (
	"mime"
	"net/url"
	"strconv"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/gotify"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushover"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"github.com/stance/stance/internal/app/serve/delivery"
)

// service adapts one package of shoutrrr. Its router is not used, because that links every service into the program.
type service struct {
	// requirement completes "SERVICE needs ...".
	requirement string
	newClient   func() client
	buildURL    func(*Settings) (*url.URL, error)
	// customize, if set, adapts a notification to the service.
	customize func(n *notification, m *delivery.Message)
}

// notification is the arguments of one send. A link that remains after customize is appended to the text.
type notification struct {
	text, link string
	params     types.Params
}

var services = map[string]service{
	"ntfy": {
		"the url of a topic, such as https://ntfy.sh/A-LONG-RANDOM-NAME",
		func() client { return new(ntfy.Service) }, buildNtfyURL,
		func(n *notification, m *delivery.Message) {
			n.params["title"] = mime.BEncoding.Encode("utf-8", m.Title) // it is sent as a header
			n.params["priority"], n.params["tags"] = strconv.Itoa(int(m.Urgency)), m.Tag()
			n.params["click"], n.link = n.link, ""
		},
	},
	"gotify": {
		"the url of the server, and the token of an application",
		func() client { return new(gotify.Service) }, buildGotifyURL,
		func(n *notification, m *delivery.Message) {
			n.params["priority"] = [...]string{delivery.Low: "2", delivery.Normal: "5", delivery.High: "8", delivery.Emergency: "10"}[m.Urgency]
		},
	},
	"pushover": {
		"the token of an application, and the user key to send to",
		func() client { return new(pushover.Service) }, buildPushoverURL,
		func(n *notification, m *delivery.Message) {
			// 1 overrides quiet hours. 2 would go on ringing after the alert has been acknowledged in stance.
			n.params["priority"] = [...]string{delivery.Low: "-1", delivery.Normal: "0", delivery.High: "1", delivery.Emergency: "1"}[m.Urgency]
		},
	},
	"telegram": {
		"the token of a bot, such as 123456789:AAH..., and the ID of the chat to send to",
		func() client { return new(telegram.Service) }, buildTelegramURL,
		func(n *notification, m *delivery.Message) {
			n.params["notification"] = strconv.FormatBool(m.Urgency > delivery.Low)
		},
	},
	"slack": {
		"the url of an incoming webhook, which starts with https://hooks.slack.com/services/",
		func() client { return new(slack.Service) }, buildSlackURL,
		func(n *notification, m *delivery.Message) {
			n.params["title"], n.text = slackEscaper.Replace(m.Title), slackEscaper.Replace(n.text)
		},
	},
	"discord": {
		"the url of a webhook, which starts with https://discord.com/api/webhooks/",
		func() client { return new(discord.Service) }, buildDiscordURL,
		func(n *notification, m *delivery.Message) {
			n.params["title"], n.text = markdownEscaper.Replace(m.Title), markdownEscaper.Replace(n.text)
		},
	},
	"email": {
		"the mail server, such as smtp.example.com:587, and valid from and to addresses",
		func() client { return new(smtp.Service) }, buildEmailURL, nil,
	},
}

// The escapers keep the name of a camera or zone from becoming a mention, a link or formatting.
var (
	slackEscaper    = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	markdownEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "[", `\[`, "<", `\<`)
)
