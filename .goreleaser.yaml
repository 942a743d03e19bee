# Builds a release into dist/. docs/releases.md has the steps.
version: 2
project_name: celgate

env:
  - CGO_ENABLED=0

before:
  hooks:
    - >-
      sh -ec 'mkdir -p completions;
      for pair in bash:celgate.bash zsh:_celgate fish:celgate.fish powershell:celgate.ps1;
      do go run -trimpath ./cmd/celgate completion "${pair%:*}" >"completions/${pair#*:}"; done'

builds:
  - main: ./cmd/celgate
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/celgate/celgate/cmd/celgate/internal/cli.releaseVersion=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - completions/*
      - docs/*.{md,json,yaml}
      - docs/hosts
      - docs/images
      - examples/session.jsonl

nfpms:
  - formats: [deb]
    description: Policy gate for AI agents' tool calls
    maintainer: The celgate authors
    license: MIT
    section: utils
    contents:
      - { src: completions/celgate.bash, dst: /usr/share/bash-completion/completions/celgate }
      - { src: completions/_celgate, dst: /usr/share/zsh/vendor-completions/_celgate }
      - { src: completions/celgate.fish, dst: /usr/share/fish/vendor_completions.d/celgate.fish }
      - { src: LICENSE, dst: /usr/share/doc/celgate/copyright }
      - { src: examples/session.jsonl, dst: /usr/share/doc/celgate/examples/session.jsonl }

checksum:
  name_template: checksums.txt

changelog:
  disable: true

# The project has no host to publish to.
release:
  disable: true
