version: 2
project_name: mugen

before:
  hooks:
    - scripts/manuals .tools/manuals go run ./cmd/mugen

builds:
  - main: ./cmd/mugen
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]

archives:
  - files:
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: .tools/manuals/*, dst: manuals, strip_parent: true }

nfpms:
  - formats: [deb]
    description: An AI agent in the terminal with one chat that never ends
    maintainer: The mugen maintainers
    section: utils
    suggests: [openssh-client, tmux]
    contents:
      - { src: .tools/manuals/mugen.1.gz, dst: /usr/share/man/man1/mugen.1.gz }
      - { src: .tools/manuals/mugen.bash, dst: /usr/share/bash-completion/completions/mugen }
      - { src: .tools/manuals/mugen.zsh, dst: /usr/share/zsh/vendor-completions/_mugen }
      - { src: .tools/manuals/mugen.fish, dst: /usr/share/fish/vendor_completions.d/mugen.fish }

changelog:
  disable: true
