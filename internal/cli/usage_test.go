package cli

import (
	"io"
	"strings"
	"testing"
)

func TestAWrongCommandLineSaysWhatIsWanted(t *testing.T) {
	for line, want := range map[string]string{
		"validate fleet/":                     `unexpected argument "fleet/"; usage: pennant validate -f PATH`,
		"rollout status":                      "an argument is missing; usage: pennant rollout status [KIND/]NAME",
		"rollout status clusterprofile hello": `unexpected argument "hello"; usage: pennant rollout status [KIND/]NAME`,
		"rollout begin hello":                 `unknown command "begin"; see 'pennant rollout --help'`,
		"rollout rollback hello":              `unknown command "rollback"; did you mean undo?`,
		"rollout histroy hello":               `unknown command "histroy"; did you mean history?`,
		"register a/b/c --pull":               `"a/b/c" is neither NAME nor NAMESPACE/NAME`,
		"explain edge web cache":              `unexpected argument "cache"; usage: pennant explain [NAMESPACE/]CLUSTER [[KIND/]PROFILE]`,
		"plan --head fleet/":                  "say what to compare --head with: --base-live for the hub, --base-git REVISION or --base PATH",
	} {
		var stderr strings.Builder
		status := Run(t.Context(), strings.Fields("--kubeconfig absent "+line), io.Discard, &stderr)
		if status != 1 || stderr.String() != "pennant: "+want+"\n" {
			t.Errorf("%s: status %d and %q, want %q", line, status, &stderr, want)
		}
	}
}

func TestAnotherToolsWordLeadsToTheCommand(t *testing.T) {
	for word, want := range map[string]string{"get": "status", "join": "register", "diff": "plan", "rollback": "rollout"} {
		var stderr strings.Builder
		Run(t.Context(), []string{word}, io.Discard, &stderr)
		if _, suggested, _ := strings.Cut(stderr.String(), "Did you mean"); !strings.Contains(suggested, want) {
			t.Errorf("%s: %q does not suggest %s", word, &stderr, want)
		}
	}
}
