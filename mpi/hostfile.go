package mpi

import (
	"fmt"
	"strconv"
	"strings"
)

// Host is a place for ranks.
type Host struct {
	// Name is how the launcher reaches it.
	Name string
	// Slots is how many ranks it takes, at least 1.
	Slots int32
}

// Hostfile lists hosts in an implementation's dialect: "NAME slots=N" for Open MPI,
// and "NAME:N" for the others. It refuses a name that is not a host name.
func Hostfile(implementation Implementation, hosts []Host) (string, error) {
	if implementation != "" && implementation != OpenMPI && !implementation.hydra() {
		return "", fmt.Errorf("the implementation %q must be %s, %s or %s", implementation, OpenMPI, MPICH, Intel)
	}
	return lines("", "", implementation.slotsSeparator(), hosts)
}

// DiscoverHosts is the script that tells elastic Horovod of hosts. It refuses a
// name that is not a host name.
func DiscoverHosts(hosts []Host) (string, error) { return lines("#!/bin/sh\n", "echo ", ":", hosts) }

func (i Implementation) hydra() bool { return i == MPICH || i == Intel }

func (i Implementation) slotsSeparator() string {
	if i.hydra() {
		return ":"
	}
	return " slots="
}

func lines(head, prefix, separator string, hosts []Host) (string, error) {
	var out strings.Builder
	if len(hosts) > 0 {
		out.Grow(len(head) + len(hosts)*(len(prefix)+len(hosts[len(hosts)-1].Name)+len(separator)+3))
	}
	out.WriteString(head)
	var number [12]byte
	for i, host := range hosts {
		if !plainWord(host.Name, "") {
			return "", fmt.Errorf(`host %d: the name %q must be letters, digits, ".", "_" and "-", and not start with "-"`, i, host.Name)
		}
		if host.Slots < 1 {
			return "", fmt.Errorf("host %s: slots must be at least 1, not %d", host.Name, host.Slots)
		}
		out.WriteString(prefix)
		out.WriteString(host.Name)
		out.WriteString(separator)
		out.Write(strconv.AppendInt(number[:0], int64(host.Slots), 10))
		out.WriteByte('\n')
	}
	return out.String(), nil
}

// plainWord reports whether a shell, a hostfile parser and an option parser all read
// s as itself, given the further characters that are allowed.
func plainWord(s, further string) bool {
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', 'A' <= c && c <= 'Z', c == '.', c == '_':
		case c == '-' && i > 0, strings.IndexByte(further, c) >= 0:
		default:
			return false
		}
	}
	return s != ""
}
