package service

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
)

// TLSConfig makes one from PEM texts, which may be empty.
func TLSConfig(authorities, certificate, key, serverName string) (*tls.Config, error) {
	config := &tls.Config{ServerName: serverName}
	var failures []error
	if authorities != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			failures = append(failures, errors.New("FK20_TLS_CA: the file holds no PEM certificate"))
		}
	}
	if certificate != "" || key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if err != nil {
			failures = append(failures, errors.New("FK20_TLS_CERT: "+err.Error()))
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, errors.Join(failures...)
}
