//go:build linux

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// writeCredentials writes ca.crt, and for each party NAME.crt, NAME.key and NAME.kubeconfig.
// One certificate serves a party as client and as server.
func (l layout) writeCredentials() error {
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "jobkit-cluster"}, caKey)
	if err != nil {
		return err
	}
	caText, err := cert.EncodeCertificates(ca)
	if err != nil {
		return err
	}

	parties := map[string]*x509.Certificate{
		"admin":     {Subject: pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}}},
		"scheduler": {Subject: pkix.Name{CommonName: "system:kube-scheduler"}},
		"manager":   {Subject: pkix.Name{CommonName: "system:kube-controller-manager"}},
		"tokens":    {Subject: pkix.Name{CommonName: "tokens"}},
		"hub": {
			Subject:     pkix.Name{CommonName: "hub"},
			DNSNames:    []string{"kubernetes.default.svc"},
			IPAddresses: []net.IP{net.ParseIP(apiAddress), net.ParseIP(hubAddress)},
		},
	}
	for _, n := range nodes {
		subject := pkix.Name{CommonName: "system:node:" + n.name(), Organization: []string{"system:nodes"}}
		parties[n.name()] = &x509.Certificate{Subject: subject, IPAddresses: []net.IP{n.address()}}
	}
	err = writeFile(l.state("ca.crt"), caText)()
	for name, party := range parties {
		err = errors.Join(err, l.issue(name, party, ca, caKey))
	}
	return err
}

func (l layout) issue(name string, party, ca *x509.Certificate, caKey *ecdsa.PrivateKey) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	party.NotBefore = time.Now().Add(-time.Hour)
	party.NotAfter = ca.NotAfter
	party.KeyUsage = x509.KeyUsageDigitalSignature
	party.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth}
	der, err := x509.CreateCertificate(rand.Reader, party, ca, key.Public(), caKey)
	if err != nil {
		return err
	}
	certText, certErr := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	keyText, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return err
	}
	return inOrder(
		writeFile(l.state(name+".crt"), certText),
		writeFile(l.state(name+".key"), keyText),
		render("kubeconfig.yaml", l.state(name+".kubeconfig"), map[string]string{"State": l.state(), "Name": name, "Server": apiAddress}),
	)
}
