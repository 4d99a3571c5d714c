// Package fk20v1 holds the messages and the gRPC stubs of fk20.v1.KzgService.
package fk20v1

//go:generate ./generate.sh
