package kzg4844

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"fk20d/fk20v1"
	"fk20d/internal/service"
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
	// CheckCommitments does so for commitments alone, by their blob proofs. A rollup that checks a
	// fetched blob by its commitment otherwise lets the service decide what it accepts.
	CheckCommitments bool
	// NoFallback returns the service's failures. Once the service has answered, a call then retries
	// until its timeout.
	NoFallback bool
	// OnChange hears the cause when the work leaves the service, and nil when it returns. It must
	// not call the client. The default logs through slog.
	OnChange func(cause error)
}

// OptionsFromEnvironment reads the FK20_ variables for the service, as libfk20 reads them.
func OptionsFromEnvironment() (Options, error) {
	o := Options{Server: os.Getenv("FK20_SERVER"), Token: os.Getenv("FK20_TOKEN")}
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
	read("FK20_TIMEOUT", func(value string) (err error) {
		o.Timeout, err = parseTimeout(value)
		return err
	})
	read("FK20_PRIORITY", oneOf(&o.Priority, "normal or urgent or bulk", map[string]fk20v1.Priority{
		"urgent": fk20v1.Priority_PRIORITY_URGENT,
		"normal": fk20v1.Priority_PRIORITY_UNSPECIFIED,
		"bulk":   fk20v1.Priority_PRIORITY_BULK,
	}))
	trust := "proofs"
	read("FK20_TRUST", oneOf(&trust, "none or proofs or verdicts",
		map[string]string{"none": "none", "proofs": "proofs", "verdicts": "verdicts"}))
	o.Verify, o.CheckCommitments = trust == "none", trust != "verdicts"

	var secure bool
	read("FK20_TLS", func(value string) error { return oneOf(&secure, "1 or 0", switches)(strings.ToLower(value)) })
	var ca, certificate, key string
	for name, pem := range map[string]*string{"FK20_TLS_CA": &ca, "FK20_TLS_CERT": &certificate, "FK20_TLS_KEY": &key} {
		read(name, func(path string) (err error) {
			secure = true
			*pem, err = readSmallFile(path)
			return err
		})
	}
	if (os.Getenv("FK20_TLS_CERT") == "") != (os.Getenv("FK20_TLS_KEY") == "") {
		failures = append(failures, errors.New("FK20_TLS_CERT and FK20_TLS_KEY go together"))
	} else if serverName := os.Getenv("FK20_TLS_SERVER_NAME"); secure || serverName != "" {
		var err error
		o.TLS, err = service.TLSConfig(ca, certificate, key, serverName)
		failures = append(failures, err)
	}
	return o, errors.Join(failures...)
}

var switches = map[string]bool{
	"1": true, "true": true, "t": true, "yes": true, "y": true, "on": true,
	"0": false, "false": false, "f": false, "no": false, "n": false, "off": false,
}

var durationForm = regexp.MustCompile(`^\+?((\d+\.?\d*|\.\d+)([nuµμm]?s|m|h))+$`)

func parseTimeout(text string) (time.Duration, error) {
	const year = 365 * 24 * time.Hour
	if strings.TrimPrefix(text, "+") == "inf" {
		return year, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil && durationForm.MatchString(text) {
		timeout = year // It is past what a Duration holds.
	}
	if timeout > 0 {
		return min(timeout, year), nil
	}
	return 0, errors.New("expected a duration such as 500ms or 2s")
}

func readSmallFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, 1<<20+1))
	if len(content) > 1<<20 {
		err = cmp.Or(err, errors.New("the file is over 1 MiB"))
	}
	return string(content), err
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

// firstToken reads a file of the server's form: a token at the start of each line, and '#' before a comment.
func firstToken(path string) (string, error) {
	text, err := readSmallFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] != '#' {
			return words[0], nil
		}
	}
	return "", errors.New("the file holds no token")
}
