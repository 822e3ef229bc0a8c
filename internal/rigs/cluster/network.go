//go:build linux

package main

import (
	"fmt"
	"net"

	"github.com/vishvananda/netlink"
)

// These addresses exist only in the cluster's own namespaces.
const (
	hubAddress = "10.99.0.1"
	// apiAddress is that of the Service "kubernetes". The hub has it, so no kube-proxy is needed.
	apiAddress   = "10.96.0.1"
	serviceRange = "10.96.0.0/16"
	bridgeName   = "br0"
)

// A node is a kubelet with a network of its own, by its number from 1.
type node byte

var nodes = [...]node{1, 2}

func nodeNamed(name string) (node, error) {
	for _, n := range nodes {
		if n.name() == name {
			return n, nil
		}
	}
	return 0, fmt.Errorf("there is no node %q", name)
}

func (n node) name() string { return fmt.Sprint("n", byte(n)) }

func (n node) address() net.IP { return net.IPv4(10, 99, 0, 10+byte(n)) }

func (n node) podRange() *net.IPNet {
	return &net.IPNet{IP: net.IPv4(10, 244, byte(n), 0), Mask: net.CIDRMask(24, 32)}
}

// makeHubNetwork makes the bridge that joins the nodes. It has no uplink.
func makeHubNetwork() error {
	return inOrder(
		func() error { return netlink.LinkAdd(&netlink.Bridge{LinkAttrs: fixedAddress(bridgeName, 0)}) },
		bringUp("lo", apiAddress+"/32"),
		bringUp(bridgeName, hubAddress+"/24"),
		func() error { return routeToPods(0) },
	)
}

// fixedAddress gives a link the same hardware address on every boot, which its neighbours remember.
func fixedAddress(name string, n node) netlink.LinkAttrs {
	attrs := netlink.NewLinkAttrs()
	attrs.Name = name
	attrs.HardwareAddr = net.HardwareAddr{2, 0, 0, 0, 0, byte(n)}
	return attrs
}

// plugIn joins the network namespace of a node's first process to the bridge.
func (n node) plugIn(pid int) error {
	bridge, err := netlink.LinkByName(bridgeName)
	if err != nil {
		return err
	}
	attrs := netlink.NewLinkAttrs()
	attrs.Name = fmt.Sprint("veth", pid)
	attrs.MasterIndex = bridge.Attrs().Index
	attrs.Flags = net.FlagUp
	cable := netlink.NewVeth(attrs)
	cable.PeerName = "eth0"
	cable.PeerHardwareAddr = fixedAddress("", n).HardwareAddr
	cable.PeerNamespace = netlink.NsPid(pid)
	return netlink.LinkAdd(cable)
}

// makeNetwork configures the node's own namespace, once the hub has plugged it in.
func (n node) makeNetwork() error {
	return inOrder(
		bringUp("lo", "127.0.0.1/8"),
		patiently(bringUp("eth0", n.address().String()+"/24")),
		func() error { return netlink.RouteAdd(&netlink.Route{Gw: net.ParseIP(hubAddress)}) },
		func() error { return routeToPods(n) },
	)
}

func bringUp(name, address string) func() error {
	return func() error {
		link, err := netlink.LinkByName(name)
		if err != nil {
			return fmt.Errorf("finding the link %s: %w", name, err)
		}
		parsed, err := netlink.ParseAddr(address)
		if err != nil {
			return err
		}
		return inOrder(func() error { return netlink.LinkSetUp(link) }, func() error { return netlink.AddrReplace(link, parsed) })
	}
}

// routeToPods adds a route to the pods of every node but one's own.
func routeToPods(own node) error {
	for _, n := range nodes {
		if n == own {
			continue
		}
		if err := netlink.RouteAdd(&netlink.Route{Dst: n.podRange(), Gw: n.address()}); err != nil {
			return fmt.Errorf("routing to the pods of %s: %w", n.name(), err)
		}
	}
	return nil
}
