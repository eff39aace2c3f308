version: 2
project_name: pennant
dist: bin/dist

before:
  hooks:
    - go run ./internal/packaging -release v{{ .Version }} -out bin/release

builds:
  - main: ./cmd/pennant
    binary: pennant
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/pennant-fleet/pennant/internal/version.release=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "pennant_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md]

checksum:
  name_template: checksums.txt
  extra_files: &hub
    - glob: bin/release/install.yaml
    - glob: bin/release/pennant-{{ .Version }}.tgz

release:
  draft: true
  prerelease: auto
  extra_files: *hub
