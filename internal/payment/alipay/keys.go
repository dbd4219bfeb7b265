package alipay

import (
	"crypto/md5"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"os"
	"strings"
)

const (
	minKeyBits = 2048
	// rsaSignatures starts the object id of every PKCS #1 algorithm.
	rsaSignatures = "1.2.840.113549.1.1."
)

// readBlocks reads a file's PEM blocks, or the one of bare Base64 that Alipay's key tool and console give.
func readBlocks(path string) ([][]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var blocks [][]byte
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block.Bytes)
	}
	if blocks != nil {
		return blocks, nil
	}
	bare, err := base64.StdEncoding.DecodeString(strings.TrimSpace(string(text)))
	if err != nil {
		return nil, fmt.Errorf("%s is neither PEM nor Base64", path)
	}
	return [][]byte{bare}, nil
}

func readPrivateKey(path string) (*rsa.PrivateKey, error) {
	blocks, err := readBlocks(path)
	if err != nil {
		return nil, err
	}
	parsed, err := x509.ParsePKCS8PrivateKey(blocks[0])
	if err != nil {
		parsed, err = x509.ParsePKCS1PrivateKey(blocks[0])
	}
	key, ok := parsed.(*rsa.PrivateKey)
	if err != nil || !ok || key.N.BitLen() < minKeyBits {
		return nil, fmt.Errorf("%s holds no unencrypted RSA private key of %d bits or more", path, minKeyBits)
	}
	return key, nil
}

func readPublicKey(path string) (*rsa.PublicKey, error) {
	blocks, err := readBlocks(path)
	if err != nil {
		return nil, err
	}
	parsed, err := x509.ParsePKIXPublicKey(blocks[0])
	if err != nil {
		parsed, _ = x509.ParsePKCS1PublicKey(blocks[0]) // A failure leaves no key.
	}
	return strongKey(path, parsed)
}

func strongKey(path string, parsed any) (*rsa.PublicKey, error) {
	key, _ := parsed.(*rsa.PublicKey)
	if key == nil || key.N.BitLen() < minKeyBits {
		return nil, fmt.Errorf("%s holds no RSA public key of %d bits or more", path, minKeyBits)
	}
	return key, nil
}

// readCertificate returns the key and Alipay's serial of a file's first certificate.
func readCertificate(path string) (*rsa.PublicKey, string, error) {
	blocks, err := readBlocks(path)
	if err != nil {
		return nil, "", err
	}
	certificate, err := x509.ParseCertificate(blocks[0])
	if err != nil {
		return nil, "", err
	}
	key, err := strongKey(path, certificate.PublicKey)
	if err != nil {
		return nil, "", err
	}
	serial, _, err := serialOf(blocks[0])
	return key, serial, err
}

// readRootSerial joins the serials of a bundle's RSA-signed certificates.
func readRootSerial(path string) (string, error) {
	blocks, err := readBlocks(path)
	if err != nil {
		return "", err
	}
	var serials []string
	for _, block := range blocks {
		serial, byRSA, err := serialOf(block)
		if err != nil {
			return "", err
		}
		if byRSA {
			serials = append(serials, serial)
		}
	}
	if serials == nil {
		return "", fmt.Errorf("%s holds no RSA certificate", path)
	}
	return strings.Join(serials, "_"), nil
}

// serialOf is Alipay's name for a certificate: the MD5 of its issuer and its decimal serial number.
// It reads only the head, because Alipay's bundle has an SM2 root that package x509 refuses.
func serialOf(der []byte) (serial string, byRSA bool, err error) {
	var certificate struct {
		Head struct {
			Version   int `asn1:"optional,explicit,tag:0"`
			Number    *big.Int
			Algorithm pkix.AlgorithmIdentifier
			Issuer    pkix.RDNSequence
		}
	}
	if _, err := asn1.Unmarshal(der, &certificate); err != nil {
		return "", false, errors.New("it holds something that is not a certificate")
	}
	head := certificate.Head
	sum := md5.Sum([]byte(head.Issuer.String() + head.Number.String()))
	return fmt.Sprintf("%x", sum), strings.HasPrefix(head.Algorithm.Algorithm.String(), rsaSignatures), nil
}
