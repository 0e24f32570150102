// Package osc sends Open Sound Control 1.0 bundles over UDP.
package osc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
)

// MaxBundle is the size in bytes that fits one Ethernet frame, even over IPv6.
const MaxBundle = 1452

// header is "#bundle" and the time tag that means "now".
const header = "#bundle\x00\x00\x00\x00\x00\x00\x00\x00\x01"

// Bundle is a bundle being built. The zero value is empty.
type Bundle struct {
	elements  []byte
	arguments []byte // scratch for one message
}

// Add appends a message. Arguments are int, float64 or string, and are encoded as int32, float32 and string.
// A []float32 is encoded as one argument for each element.
func (b *Bundle) Add(address string, args ...any) {
	start := len(b.elements)
	out := binary.BigEndian.AppendUint32(b.elements, 0) // the size, once known
	out = append(pad(append(out, address...)), ',')
	b.arguments = b.arguments[:0]
	for _, arg := range args {
		switch v := arg.(type) {
		case int:
			out, b.arguments = append(out, 'i'), binary.BigEndian.AppendUint32(b.arguments, uint32(v))
		case float64:
			out, b.arguments = append(out, 'f'), binary.BigEndian.AppendUint32(b.arguments, math.Float32bits(float32(v)))
		case []float32:
			for _, element := range v {
				out, b.arguments = append(out, 'f'), binary.BigEndian.AppendUint32(b.arguments, math.Float32bits(element))
			}
		case string:
			out, b.arguments = append(out, 's'), pad(append(b.arguments, strings.ReplaceAll(v, "\x00", "")...))
		default:
			panic("osc: an argument is not an int, float64, []float32 or string")
		}
	}
	out = append(pad(out), b.arguments...)
	binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start-4))
	b.elements = out
}

// pad ends a string with one to four zeros, up to a multiple of four bytes.
func pad(b []byte) []byte { return append(b, make([]byte, 4-len(b)%4)...) }

// Size is the length of the datagram in bytes.
func (b *Bundle) Size() int { return len(header) + len(b.elements) }

// Conn sends to one receiver.
type Conn struct {
	socket   *net.UDPConn
	to       *net.UDPAddr
	datagram []byte
}

// Address completes HOST:PORT, HOST or PORT. The host defaults to this machine.
func Address(address string, defaultPort int) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if _, notNumber := strconv.Atoi(address); notNumber == nil {
		host, port = "", address
	} else if err != nil {
		host, port = address, strconv.Itoa(defaultPort)
	}
	if n, err := strconv.Atoi(port); err != nil || n < 1 || n > math.MaxUint16 || strings.ContainsAny(host, "/ ") {
		return "", errors.New("expected HOST:PORT, such as 127.0.0.1:" + strconv.Itoa(defaultPort))
	}
	if host == "" || host == "localhost" { // most receivers listen on IPv4 alone
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

// Dial prepares to send to an address, in any form that Address takes. No receiver has to be listening.
func Dial(address string, defaultPort int) (*Conn, error) {
	address, err := Address(address, defaultPort)
	if err != nil {
		return nil, err
	}
	to, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, fmt.Errorf("resolve %s: %w", address, err)
	}
	socket, err := net.ListenUDP("udp", nil)
	if err != nil {
		return nil, err
	}
	return &Conn{socket: socket, to: to}, nil
}

// Send sends the bundle and empties it. Errors are ignored, since UDP is lossy and the next frame supersedes this one.
func (c *Conn) Send(b *Bundle) {
	c.datagram = append(append(c.datagram[:0], header...), b.elements...)
	_, _ = c.socket.WriteToUDP(c.datagram, c.to)
	b.elements = b.elements[:0]
}

// Close releases the socket.
func (c *Conn) Close() error { return c.socket.Close() }
