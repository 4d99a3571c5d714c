package kzg4844

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"fk20d/fk20v1"
)

// Options configure a Client. With the zero value, go-ethereum does all the work.
type Options struct {
	// Server is "HOST:PORT" or "dns:///HOST:PORT" for every address of a name,
	// "ipv4:10.0.0.1:50051,10.0.0.2:50051", or "unix:PATH".
	Server string
	// Token is a bearer token. Without TLS it travels in the clear.
	Token string
	// TLS is nil for plaintext.
	TLS *tls.Config
	// Timeout is how long a call waits for the service, retries included. The default is 1.5 s.
	Timeout  time.Duration
	Priority fk20v1.Priority
	// Verify checks the service's results here, and takes a wrong one for an outage.
	Verify bool
	// NoFallback returns the service's failures. Once the service has answered, a call then retries
	// until its timeout.
	NoFallback bool
	// OnChange hears the cause when the work leaves the service, and nil when it returns. It must
	// not call the client. The default logs through slog.
	OnChange func(cause error)
}

// OptionsFromEnvironment reads the FK20_ variables that libfk20 reads.
func OptionsFromEnvironment() (Options, error) {
	o := Options{Server: os.Getenv("FK20_SERVER"), Token: os.Getenv("FK20_TOKEN")}
	secure := func() *tls.Config {
		if o.TLS == nil {
			o.TLS = new(tls.Config)
		}
		return o.TLS
	}
	var failures []error
	read := func(name string, parse func(string) error) {
		if value := os.Getenv(name); value != "" {
			if err := parse(value); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	read("FK20_TOKEN_FILE", func(path string) (err error) {
		o.Token, err = firstToken(path)
		return err
	})
	read("FK20_TLS", func(value string) error {
		on, err := strconv.ParseBool(value)
		if on {
			secure()
		}
		return err
	})
	read("FK20_TLS_CA", func(path string) (err error) {
		secure().RootCAs, err = readCA(path)
		return err
	})
	read("FK20_TLS_CERT", func(path string) error {
		pair, err := tls.LoadX509KeyPair(path, os.Getenv("FK20_TLS_KEY"))
		secure().Certificates = []tls.Certificate{pair}
		return err
	})
	read("FK20_TLS_SERVER_NAME", func(name string) error {
		secure().ServerName = name
		return nil
	})
	read("FK20_TIMEOUT", func(value string) (err error) {
		o.Timeout, err = time.ParseDuration(value)
		return err
	})
	read("FK20_PRIORITY", oneOf(&o.Priority, "urgent, normal or bulk", map[string]fk20v1.Priority{
		"urgent": fk20v1.Priority_PRIORITY_URGENT,
		"normal": fk20v1.Priority_PRIORITY_UNSPECIFIED,
		"bulk":   fk20v1.Priority_PRIORITY_BULK,
	}))
	read("FK20_TRUST", oneOf(&o.Verify, "none, proofs or verdicts",
		map[string]bool{"none": true, "proofs": false, "verdicts": false}))
	return o, errors.Join(failures...)
}

func oneOf[T any](into *T, names string, choices map[string]T) func(string) error {
	return func(name string) error {
		choice, known := choices[name]
		if !known {
			return errors.New("expected " + names)
		}
		*into = choice
		return nil
	}
}

// firstToken reads a file of the server's form: one token to a line, and '#' before a comment.
func firstToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if token := strings.TrimSpace(line); token != "" && token[0] != '#' {
			return token, nil
		}
	}
	return "", errors.New("the file holds no token")
}

func readCA(path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	pool := x509.NewCertPool()
	if err == nil && !pool.AppendCertsFromPEM(text) {
		err = errors.New("the file holds no PEM certificate")
	}
	return pool, err
}
