//go:build !linux

package web

import "net"

// tuned is net's own connection outside Linux.
func tuned(conn net.Conn) net.Conn { return conn }
