version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard: # each layer may import its own and those before it; docs/architecture.md has the map
      rules:
        words:
          list-mode: lax
          files: ["**/internal/chat/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat]
        system:
          list-mode: lax
          files: ["**/internal/sys/**", "**/internal/memory/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/sys, mugen/internal/memory]
        ground:
          list-mode: lax
          files: ["**/internal/store/**", "**/internal/model/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/sys, mugen/internal/memory, mugen/internal/store, mugen/internal/model]
        finding:
          list-mode: lax
          files: ["**/internal/search/**", "**/internal/history/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/sys, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/search, mugen/internal/history]
        requests:
          list-mode: lax
          files: ["**/internal/tool/**", "**/internal/prompt/**", "**/internal/summary/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/sys, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/search, mugen/internal/history, mugen/internal/tool, mugen/internal/prompt, mugen/internal/summary]
        hub:
          list-mode: lax
          files: ["**/internal/hub/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/sys, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/search, mugen/internal/history, mugen/internal/tool, mugen/internal/prompt, mugen/internal/summary, mugen/internal/hub]
        one-interface:
          files: ["**/internal/**", "!$test", "!**/internal/testkit/**", "!**/modeltest/**"]
          deny:
            - { pkg: mugen/internal/model/api, desc: only cmd/mugen knows which backend is in use }
            - { pkg: mugen/internal/model/claudecode, desc: only cmd/mugen knows which backend is in use }
            - { pkg: mugen/internal/testkit, desc: no fake ships }
        pure-memory:
          files: ["**/internal/memory/**", "!$test"]
          deny:
            - { pkg: os, desc: memory touches no file }
            - { pkg: time, desc: memory reads no clock }
            - { pkg: mugen/internal/store, desc: memory touches no file }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [mugen]
