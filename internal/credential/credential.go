// Package credential is the protocol by which a pull agent gets its tokens for
// the hub. All of it passes through three Secrets beside the SveltosCluster:
//
//   - The Invitation says who may join. No agent can read or write it.
//   - The Request is where an agent asks for tokens.
//   - The Grant names the agent's public key, and holds its latest tokens sealed to that key.
//
// Two ServiceAccounts keep the risks apart. The one that does the agent's work
// has only short-lived tokens. The exchange account has the bootstrap token and
// the long-lived renewal tokens, but can only write the Request and read the
// Grant, which is of no use without the private key. Neither can mint a token.
package credential

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/names"
)

// Types of the Secrets.
const (
	InvitationSecret corev1.SecretType = "pennant.dev/invitation"
	RequestSecret    corev1.SecretType = "pennant.dev/credential-request"
	GrantSecret      corev1.SecretType = "pennant.dev/credential-grant"
	IdentitySecret   corev1.SecretType = "pennant.dev/identity"
)

const (
	// IdentityName is the Secret, in the agent's namespace, that holds its Identity.
	// No manifest contains it, so applying one again cannot undo a trade.
	IdentityName = "pennant-hub-identity"
	// BootstrapKey holds the bootstrap token in the Secret names.HubCredentials.
	BootstrapKey = "bootstrapToken"

	// ShortestLife is the least that the TokenRequest API grants.
	ShortestLife = 10 * time.Minute

	formatKey     = "format"
	dataKey       = "data"
	formatVersion = 1
)

// ErrDamaged means that a Secret does not hold the document that it should.
var ErrDamaged = errors.New("its content is damaged")

// InvitationName names the Secret that holds a cluster's Invitation.
func InvitationName(cluster string) string { return names.Object("pennant-invitation-" + cluster) }

// RequestName names the Secret that holds a cluster's Request.
func RequestName(cluster string) string { return names.Object("pennant-request-" + cluster) }

// GrantName names the Secret that holds a cluster's Grant.
func GrantName(cluster string) string { return names.Object("pennant-grant-" + cluster) }

// Exchange names the exchange account, and its Role and RoleBinding.
func Exchange(cluster string) string { return names.Object("pennant-exchange-" + cluster) }

// RejoinAdvice tells a person how to give a cluster new credentials.
func RejoinAdvice(cluster types.NamespacedName) string {
	return fmt.Sprintf("run 'pennant register %s -n %s --pull' and apply its output to the cluster", cluster.Name, cluster.Namespace)
}

// Invitation lets one agent join. The bootstrap token is bound to its Secret, and dies with it.
type Invitation struct {
	Expires time.Time `json:"expires"`
	// Link is set if the manifest is handed out by URL.
	Link *Link `json:"link,omitempty"`
	// Bootstrap is the Hash of the bootstrap token. It is empty while a Link is unused.
	Bootstrap []byte `json:"bootstrap,omitempty"`
	// ClaimedBy is the public key of the first agent that proved to hold that token.
	ClaimedBy []byte `json:"claimedBy,omitempty"`
	// Receipt is sealed to that agent, which returns it once it has stored its tokens.
	Receipt string `json:"receipt,omitempty"`
}

// Link is the part of an Invitation that the join endpoint serves.
type Link struct {
	// Token is the Hash of the token in the URL.
	Token []byte       `json:"token"`
	Agent Installation `json:"agent"`
	// Endpoint is the hub's answer: the public address of its join endpoint, or empty if it has none.
	Endpoint *string `json:"endpoint,omitempty"`
}

// Installation is all that an agent's manifest needs but the bootstrap token.
type Installation struct {
	Namespace string `json:"namespace"`
	Image     string `json:"image"`
	// Kubeconfig says where the hub is and how to recognise it. It has no credentials.
	Kubeconfig []byte `json:"kubeconfig"`
}

// Request asks for tokens. Whoever wrote it, they are sealed to the key in the Grant.
type Request struct {
	// Key is the agent's public key.
	Key []byte `json:"key"`
	// Nonce is new for each set of tokens that the agent wants.
	Nonce string `json:"nonce"`
	// Proof comes from Prove, and asks for Key to become the cluster's.
	Proof   []byte `json:"proof,omitempty"`
	Receipt string `json:"receipt,omitempty"`
}

// Grant answers a Request. All tokens for Key are bound to its Secret, and die with it.
type Grant struct {
	Key    []byte    `json:"key"`
	Nonce  string    `json:"nonce,omitempty"`
	Sealed []byte    `json:"sealed,omitempty"`
	Issued time.Time `json:"issued,omitzero"`
	// RenewableUntil is when the latest renewal token expires.
	RenewableUntil time.Time `json:"renewableUntil,omitzero"`
}

// Tokens is what a Grant seals.
type Tokens struct {
	Access  string `json:"access"`
	Renewal string `json:"renewal"`
	// Seconds is how long Access lasts. A time would need the two clocks to agree.
	Seconds int64  `json:"seconds"`
	Receipt string `json:"receipt,omitempty"`
}

// Identity is what an agent remembers in its own cluster.
type Identity struct {
	// Cluster is the registration, as namespace/name.
	Cluster string   `json:"cluster"`
	Current *Holding `json:"current,omitempty"`
	// Pending is stored before the hub hears of it, so that a trade can always be finished.
	Pending *Trade `json:"pending,omitempty"`
}

// Holding is a private key that the hub has accepted, and its latest tokens.
type Holding struct {
	Key []byte `json:"key"`
	// Bootstrap is the Hash of the token that was traded.
	Bootstrap []byte    `json:"bootstrap"`
	Tokens    Tokens    `json:"tokens"`
	Nonce     string    `json:"nonce"`
	RenewAt   time.Time `json:"renewAt"`
	// Confirmed is true once the receipt has been returned.
	Confirmed bool `json:"confirmed,omitempty"`
}

// Trade is a bootstrap token and the private key for which it is being given.
type Trade struct {
	Key       []byte `json:"key"`
	Bootstrap string `json:"bootstrap"`
}

// Document is anything that is stored in a Secret of its own.
type Document interface {
	Invitation | Request | Grant | Identity
}

// Encode returns the data of the Secret that holds document.
func Encode[T Document](document *T) map[string][]byte {
	// Nothing in these types lacks a JSON form.
	data, _ := json.Marshal(document)
	return map[string][]byte{formatKey: []byte(strconv.Itoa(formatVersion)), dataKey: data}
}

// Decode reads a Secret's data. Data that was never written gives the zero document.
func Decode[T Document](data map[string][]byte) (*T, error) {
	document := new(T)
	if len(data) == 0 {
		return document, nil
	}
	if version, err := strconv.Atoi(string(data[formatKey])); err == nil && version > formatVersion {
		return nil, fmt.Errorf("it has format version %d, and this release reads up to %d: upgrade it", version, formatVersion)
	} else if version < 1 || json.Unmarshal(data[dataKey], document) != nil {
		// The decoder's own message can quote a token.
		return nil, ErrDamaged
	}
	return document, nil
}
