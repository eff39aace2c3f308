package credential

import (
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/hpke"
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// sealContext keeps a sealed message from being taken for one of another protocol, or for another Request.
const sealContext = "pennant.dev/credential-grant/1/"

// Hash is the only form in which the hub stores a token.
func Hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// Prove shows, without revealing it, that the owner of a public key holds the bootstrap token with this Hash.
func Prove(bootstrap, key []byte) []byte {
	mac := hmac.New(sha256.New, bootstrap)
	mac.Write(key)
	return mac.Sum(nil)
}

// Admits reports whether the request has a usable key and comes from a holder of the bootstrap token.
func (i *Invitation) Admits(request *Request) bool {
	if len(i.Bootstrap) == 0 || !hmac.Equal(request.Proof, Prove(i.Bootstrap, request.Key)) {
		return false
	}
	_, err := Seal(request.Key, request.Nonce, Tokens{})
	return err == nil
}

func kem() hpke.KEM { return hpke.DHKEM(ecdh.P256()) }

// NewKey returns a private key.
func NewKey() ([]byte, error) {
	key, err := kem().GenerateKey()
	if err != nil {
		return nil, fmt.Errorf("generating a key: %w", err)
	}
	return key.Bytes()
}

// PublicKey returns the public half of a private key.
func PublicKey(private []byte) ([]byte, error) {
	key, err := kem().NewPrivateKey(private)
	if err != nil {
		return nil, fmt.Errorf("reading the private key: %w", err)
	}
	return key.PublicKey().Bytes(), nil
}

// Seal encrypts tokens for the owner of a public key, in answer to one nonce.
func Seal(public []byte, nonce string, tokens Tokens) ([]byte, error) {
	key, err := kem().NewPublicKey(public)
	if err != nil {
		return nil, fmt.Errorf("reading the public key: %w", err)
	}
	plain, err := json.Marshal(tokens)
	if err != nil {
		return nil, err
	}
	return hpke.Seal(key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(sealContext+nonce), plain)
}

// Open returns the tokens that the grant seals.
func (g *Grant) Open(private []byte) (tokens Tokens, err error) {
	key, err := kem().NewPrivateKey(private)
	if err != nil {
		return tokens, fmt.Errorf("reading the private key: %w", err)
	}
	plain, err := hpke.Open(key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(sealContext+g.Nonce), g.Sealed)
	if err != nil {
		return tokens, fmt.Errorf("opening the hub's answer: %w", err)
	}
	if json.Unmarshal(plain, &tokens) != nil {
		return tokens, fmt.Errorf("opening the hub's answer: %w", ErrDamaged)
	}
	return tokens, nil
}
