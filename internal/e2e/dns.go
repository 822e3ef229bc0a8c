//go:build e2e

package e2e

import (
	"net"
	"strings"
	"sync/atomic"

	"golang.org/x/net/dns/dnsmessage"
)

// records maps each fully qualified name, with its final dot, to an address.
var records atomic.Pointer[map[string][4]byte]

// serveDNS answers for exactly those names, as a cluster's DNS does. Short names
// resolve only through a pod's search path.
func serveDNS() error {
	records.Store(&map[string][4]byte{})
	conn, err := net.ListenPacket("udp", gateway+":53")
	if err != nil {
		return err
	}
	go func() {
		for packet := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(packet)
			var query dnsmessage.Message
			if err != nil || query.Unpack(packet[:n]) != nil || len(query.Questions) != 1 {
				continue
			}
			if reply, err := answer(query).Pack(); err == nil {
				_, _ = conn.WriteTo(reply, from) // the resolver asks again
			}
		}
	}()
	return nil
}

func answer(query dnsmessage.Message) *dnsmessage.Message {
	question := query.Questions[0]
	reply := &dnsmessage.Message{Questions: query.Questions, Header: dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionAvailable: true}}
	if address, known := (*records.Load())[strings.ToLower(question.Name.String())]; !known {
		reply.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET}, Body: &dnsmessage.AResource{A: address},
		}}
	}
	return reply
}
