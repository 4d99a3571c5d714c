package service

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// A target is where the replicas are, in gRPC's notation. gRPC's own resolver would look a name up
// at most every 30 s, unless that were changed for the whole program.
type target struct {
	authority string // The name on their certificates.
	lookUp    func(context.Context) ([]string, error)
}

func parseTarget(text string) (target, error) {
	fixed := func(authority string, addresses ...string) (target, error) {
		return target{authority, func(context.Context) ([]string, error) { return addresses, nil }}, nil
	}
	resolver, name := net.DefaultResolver, text
	switch scheme, rest, _ := strings.Cut(text, ":"); scheme {
	case "unix":
		return fixed("localhost", text)
	case "unix-abstract":
		return fixed("localhost", "unix:@"+rest)
	case "ipv4", "ipv6":
		addresses := strings.Split(rest, ",")
		return fixed(addresses[0], addresses...)
	case "dns":
		uri, err := url.Parse(text)
		if err != nil {
			return target{}, err
		}
		name = uri.Opaque + strings.TrimPrefix(uri.Path, "/")
		if uri.Host != "" {
			resolver = askingOnly(uri)
		}
	}
	host, port, err := net.SplitHostPort(name)
	if err != nil {
		return target{}, fmt.Errorf("the server %q is not HOST:PORT: %w", text, err)
	}
	return target{name, func(ctx context.Context) ([]string, error) {
		addresses, err := resolver.LookupHost(ctx, host)
		for i, address := range addresses {
			addresses[i] = net.JoinHostPort(address, port)
		}
		return addresses, err
	}}, nil
}

func askingOnly(nameServer *url.URL) *net.Resolver {
	address := net.JoinHostPort(nameServer.Hostname(), cmp.Or(nameServer.Port(), "53"))
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
}
