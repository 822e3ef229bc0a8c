package protocol

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
)

// Reports and orders are encrypted and authenticated with AES-GCM. Each direction has a key of its
// own, so neither passes for the other. An order is bound to the very bytes of the report that it
// answers, which begin with a random nonce, so it is of no use to another pod or a later request.

const (
	reportPurpose = "jobkit report"
	orderPurpose  = "jobkit order"
)

// SealReport returns the body of a request.
func SealReport(key, report []byte) []byte {
	return cipherFor(key, reportPurpose).Seal(nil, nil, report, nil) //nolint:gosec // this cipher draws its own nonce
}

// OpenReport undoes SealReport. It fails if the sender lacked the key.
func OpenReport(key, request []byte) ([]byte, error) {
	return cipherFor(key, reportPurpose).Open(nil, nil, request, nil)
}

// SealOrder returns the body of the answer to a request.
func SealOrder(key, request, order []byte) []byte {
	return cipherFor(key, orderPurpose).Seal(nil, nil, order, request) //nolint:gosec // as above
}

// OpenOrder undoes SealOrder. It fails if the sender lacked the key, or answered another request.
func OpenOrder(key, request, answer []byte) ([]byte, error) {
	return cipherFor(key, orderPurpose).Open(nil, nil, answer, request)
}

func cipherFor(key []byte, purpose string) cipher.AEAD {
	// These calls fail only for a key of another length than SHA-256's.
	derived, _ := hkdf.Key(sha256.New, key, nil, purpose, sha256.Size)
	block, _ := aes.NewCipher(derived)
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}
