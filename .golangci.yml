version: "2"

run:
  timeout: 20m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/pennant-fleet/pennant]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - godox
    - intrange
    - loggercheck
    - makezero
    - misspell
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Tables make tests long without making them hard to follow.
      - path: _test\.go
        linters: [funlen, gocognit, unparam]

  settings:
    funlen:
      lines: 70
      statements: 50
    gocognit:
      min-complexity: 30
    loggercheck:
      require-string-key: true
      no-printf-like: true
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point one way: cmd → controllers → compile → template, eventframework → api.
    depguard:
      rules:
        everywhere:
          deny:
            - pkg: github.com/projectsveltos
              desc: Pennant shares an API with Sveltos, and no code
            - pkg: sigs.k8s.io/controller-runtime/pkg/client/fake
              desc: test against a real API server, with internal/sandbox/sandboxtest
            - pkg: k8s.io/client-go/kubernetes/fake
              desc: test against a real API server, with internal/sandbox/sandboxtest
            - pkg: k8s.io/client-go/dynamic/fake
              desc: test against a real API server, with internal/sandbox/sandboxtest
        api:
          list-mode: strict
          files: ["${base-path}/api/**", "!$test"]
          allow:
            - $gostd
            - k8s.io/api/
            - k8s.io/apimachinery/
            - github.com/pennant-fleet/pennant/api/
        libraries:
          files:
            - ${base-path}/template/**
            - ${base-path}/eventframework/**
            - ${base-path}/internal/**
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/{browser,harness}/**"
            - "!${base-path}/internal/sandbox/*.go"
            - "!$test"
          deny:
            - pkg: github.com/pennant-fleet/pennant/controllers
              desc: only commands and the sandbox run a hub
            - pkg: github.com/pennant-fleet/pennant/agent
              desc: only commands, the hub and the sandbox run an agent
        # These two name what they may import, since a ban could be got round by way of another package.
        below-compile:
          list-mode: lax
          files: ["${base-path}/template/**", "${base-path}/eventframework/**", "!$test"]
          allow:
            - github.com/pennant-fleet/pennant/api/
            - github.com/pennant-fleet/pennant/internal/digest
            - github.com/pennant-fleet/pennant/internal/isolate
            - github.com/pennant-fleet/pennant/internal/jsontext
            - github.com/pennant-fleet/pennant/internal/names
            - github.com/pennant-fleet/pennant/internal/script
            - github.com/pennant-fleet/pennant/internal/suggest
            - github.com/pennant-fleet/pennant/internal/wording
          deny:
            - pkg: github.com/pennant-fleet/pennant/
              desc: the compiler and the agent import these packages
        agent:
          list-mode: lax
          # The agent, and what it shares with the hub.
          files:
            - ${base-path}/agent/**
            - ${base-path}/cmd/pennant-agent/**
            - ${base-path}/internal/{assignment,contain,credential,daemon,digest,facts,helmchart,hublink,isolate,jsontext,kube,kubeconfig}/**
            - ${base-path}/internal/{manifest,names,netguard,paging,patch,pause,release,scheme,script,version,wording}/**
            - "!$test"
          allow:
            - github.com/pennant-fleet/pennant/agent
            - github.com/pennant-fleet/pennant/api/
            - github.com/pennant-fleet/pennant/eventframework
            - github.com/pennant-fleet/pennant/internal/assignment
            - github.com/pennant-fleet/pennant/internal/contain
            - github.com/pennant-fleet/pennant/internal/credential
            - github.com/pennant-fleet/pennant/internal/daemon
            - github.com/pennant-fleet/pennant/internal/digest
            - github.com/pennant-fleet/pennant/internal/facts
            - github.com/pennant-fleet/pennant/internal/helmchart
            - github.com/pennant-fleet/pennant/internal/hublink
            - github.com/pennant-fleet/pennant/internal/isolate
            - github.com/pennant-fleet/pennant/internal/jsontext
            - github.com/pennant-fleet/pennant/internal/kube$
            - github.com/pennant-fleet/pennant/internal/kubeconfig
            - github.com/pennant-fleet/pennant/internal/manifest
            - github.com/pennant-fleet/pennant/internal/names
            - github.com/pennant-fleet/pennant/internal/netguard
            - github.com/pennant-fleet/pennant/internal/paging
            - github.com/pennant-fleet/pennant/internal/patch
            - github.com/pennant-fleet/pennant/internal/pause
            - github.com/pennant-fleet/pennant/internal/release
            - github.com/pennant-fleet/pennant/internal/scheme
            - github.com/pennant-fleet/pennant/internal/script
            - github.com/pennant-fleet/pennant/internal/version
            - github.com/pennant-fleet/pennant/internal/wording
          deny:
            - pkg: github.com/pennant-fleet/pennant/
              desc: the agent links none of the hub, which compiles, renders and fetches for it
        front-ends:
          files: [$all, "!$test", "!${base-path}/cmd/pennant/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/web/**", "!${base-path}/test/**"]
          deny:
            - pkg: github.com/pennant-fleet/pennant/internal/cli
              desc: only cmd/pennant imports the commands
            - pkg: github.com/pennant-fleet/pennant/internal/web
              desc: only the commands serve the dashboard
        views:
          files: ["${base-path}/controllers/**", "${base-path}/cmd/pennant-hub/**", "${base-path}/internal/compile/**", "!$test"]
          deny:
            - pkg: github.com/pennant-fleet/pennant/internal/fleetview
              desc: it shows what the hub has written
            - pkg: github.com/pennant-fleet/pennant/internal/offline
              desc: it stands in for the hub
        dashboard:
          files: ["${base-path}/internal/web/**", "!$test"]
          deny:
            - pkg: github.com/pennant-fleet/pennant/internal/cli
              desc: the commands import the dashboard; share a query through internal/fleetview or internal/explain
            - pkg: github.com/pennant-fleet/pennant/internal/join
              desc: the dashboard only reads
        test-support:
          files: [$all, "!$test", "!${base-path}/test/**"]
          deny:
            - pkg: github.com/pennant-fleet/pennant/test/
              desc: it is for tests
            - pkg: github.com/pennant-fleet/pennant/internal/browser
              desc: it is for tests
            - pkg: github.com/pennant-fleet/pennant/internal/harness
              desc: it is for tests
            - pkg: github.com/pennant-fleet/pennant/internal/natstest
              desc: it is for tests
            - pkg: github.com/pennant-fleet/pennant/internal/reference
              desc: it is for tests
        pure:
          files: ["${base-path}/internal/compile/**", "${base-path}/internal/release/**", "!$test"]
          deny:
            - pkg: helm.sh/helm/v4/pkg/action
              desc: only the agent runs Helm
            - pkg: k8s.io/client-go/rest
              desc: these packages also work offline, from files
        sandbox:
          files:
            - $all
            - "!$test"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/{browser,harness}/**"
            - "!${base-path}/internal/sandbox/**"
            - "!${base-path}/test/**"
          deny:
            - pkg: github.com/pennant-fleet/pennant/internal/sandbox
              desc: it would link etcd into the hub or the agent
