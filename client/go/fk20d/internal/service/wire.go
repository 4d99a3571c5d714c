package service

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The status codes of gRPC that this package acts on.
const (
	Canceled          = 1
	DeadlineExceeded  = 4
	ResourceExhausted = 8
	Internal          = 13
	Unavailable       = 14
)

// Error is a status of gRPC's other than OK.
type Error struct {
	Code    int
	Message string
	Details []byte // A serialised google.rpc.Status, or nothing.
}

func (e *Error) Error() string { return e.Message }

// GRPCCode returns the code.
func (e *Error) GRPCCode() int { return e.Code }

// An error that is no status is of the connection.
func asError(ctx context.Context, err error) *Error {
	var status *Error
	switch {
	case errors.As(err, &status) || errors.As(context.Cause(ctx), &status):
		return status
	case ctx.Err() == context.DeadlineExceeded:
		return &Error{Code: DeadlineExceeded, Message: "Deadline Exceeded"}
	case ctx.Err() != nil:
		return &Error{Code: Canceled, Message: ctx.Err().Error()}
	}
	return &Error{Code: Unavailable, Message: err.Error()}
}

// Request is one unary call.
type Request struct {
	Path      string // Such as "/fk20.v1.KzgService/Prove".
	Message   []byte // Serialised. The connection may read it even after the call has failed.
	MostBytes int    // A longer reply is an error, and is not read.
}

// A wire is gRPC's unary calls over HTTP/2, to one address.
type wire struct {
	transport *http.Transport
	origin    url.URL
	headers   http.Header
}

func newWire(address, authority string, security *tls.Config, headers http.Header) *wire {
	network, scheme, protocols := "tcp", "https", new(http.Protocols)
	if path, local := strings.CutPrefix(address, "unix:"); local {
		network, address = "unix", strings.TrimPrefix(path, "//")
	}
	if security == nil {
		scheme = "http"
	}
	protocols.SetHTTP2(security != nil)
	protocols.SetUnencryptedHTTP2(security == nil)
	const connectTimeout = 5 * time.Second
	return &wire{origin: url.URL{Scheme: scheme, Host: authority}, headers: headers, transport: &http.Transport{
		Protocols:              protocols,
		TLSClientConfig:        security.Clone(),
		TLSHandshakeTimeout:    connectTimeout,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 64 << 10,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
		},
	}}
}

func (w *wire) call(ctx context.Context, request Request) ([]byte, error) {
	prefix := binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request.Message)))
	body := func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(bytes.NewReader(prefix), bytes.NewReader(request.Message))), nil
	}
	place := w.origin
	place.Path = request.Path
	post := &http.Request{
		Method: http.MethodPost, URL: &place, Header: w.headers.Clone(),
		GetBody: body, ContentLength: int64(len(prefix) + len(request.Message)),
	}
	post.Body, _ = body()
	if deadline, bounded := ctx.Deadline(); bounded {
		const mostDigits = 99_999_999
		post.Header.Set("Grpc-Timeout", fmt.Sprint(min(time.Until(deadline).Milliseconds()+1, mostDigits), "m"))
	}
	response, err := w.transport.RoundTrip(post.WithContext(ctx))
	if err != nil {
		return nil, asError(ctx, err)
	}
	defer response.Body.Close()
	reply, err := readReply(response, request.MostBytes)
	if err != nil {
		return nil, asError(ctx, err)
	}
	return reply, nil
}

func readReply(response *http.Response, mostBytes int) ([]byte, error) {
	if response.StatusCode != http.StatusOK && response.Header.Get("Grpc-Status") == "" {
		return nil, errors.New("the server answered HTTP status " + response.Status)
	}
	const prefix = 5
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(prefix+mostBytes+1)))
	if err != nil {
		return nil, err
	}
	if len(body) > prefix+mostBytes {
		return nil, &Error{Code: Internal, Message: fmt.Sprintf("the service's reply has over %d bytes", mostBytes)}
	}
	// A call that fails at once has its status among the headers.
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	if code, err := strconv.Atoi(field("Grpc-Status")); err == nil && code != 0 {
		message, _ := url.PathUnescape(field("Grpc-Message"))
		details, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(field("Grpc-Status-Details-Bin"), "="))
		return nil, &Error{code, message, details}
	} else if err != nil || len(body) < prefix || body[0] != 0 || int(binary.BigEndian.Uint32(body[1:])) != len(body)-prefix {
		return nil, &Error{Code: Internal, Message: "the service's reply is not one message and a status"}
	}
	return body[prefix:], nil
}
