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
          files: ["**/internal/chat/**", "**/internal/secret/**", "**/internal/safetext/**", "**/internal/keys/**", "**/internal/proc/**", "**/internal/progress/**", "**/internal/longline/**", "**/internal/rescue/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/secret, mugen/internal/safetext, mugen/internal/keys, mugen/internal/proc, mugen/internal/progress, mugen/internal/longline, mugen/internal/rescue]
        ground:
          list-mode: lax
          files: ["**/internal/memory/**", "**/internal/store/**", "**/internal/model/**", "**/internal/picture/**", "**/internal/rules/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/secret, mugen/internal/safetext, mugen/internal/keys, mugen/internal/proc, mugen/internal/progress, mugen/internal/longline, mugen/internal/rescue, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/picture, mugen/internal/rules]
        finding:
          list-mode: lax
          files: ["**/internal/search/**", "**/internal/tool/**", "**/internal/spend/**", "**/internal/export/**", "**/internal/importer/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/secret, mugen/internal/safetext, mugen/internal/keys, mugen/internal/proc, mugen/internal/progress, mugen/internal/longline, mugen/internal/rescue, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/picture, mugen/internal/rules, mugen/internal/search, mugen/internal/tool, mugen/internal/spend, mugen/internal/export, mugen/internal/importer]
        requests:
          list-mode: lax
          files: ["**/internal/prompt/**", "**/internal/summary/**", "**/internal/mcplink/**", "**/internal/device/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/secret, mugen/internal/safetext, mugen/internal/keys, mugen/internal/proc, mugen/internal/progress, mugen/internal/longline, mugen/internal/rescue, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/picture, mugen/internal/rules, mugen/internal/search, mugen/internal/tool, mugen/internal/spend, mugen/internal/export, mugen/internal/importer, mugen/internal/prompt, mugen/internal/summary, mugen/internal/mcplink, mugen/internal/device]
        hub:
          list-mode: lax
          files: ["**/internal/hub/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/secret, mugen/internal/safetext, mugen/internal/keys, mugen/internal/proc, mugen/internal/progress, mugen/internal/longline, mugen/internal/rescue, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/picture, mugen/internal/rules, mugen/internal/search, mugen/internal/tool, mugen/internal/spend, mugen/internal/export, mugen/internal/importer, mugen/internal/prompt, mugen/internal/summary, mugen/internal/mcplink, mugen/internal/device, mugen/internal/hub]
        command:
          list-mode: lax
          files: ["**/internal/command/**", "!$test", "!**/modeltest/**"]
          deny: [{ pkg: mugen/, desc: imports point down only }]
          allow: [mugen/internal/chat, mugen/internal/secret, mugen/internal/safetext, mugen/internal/keys, mugen/internal/proc, mugen/internal/progress, mugen/internal/longline, mugen/internal/rescue, mugen/internal/memory, mugen/internal/store, mugen/internal/model, mugen/internal/picture, mugen/internal/rules, mugen/internal/search, mugen/internal/tool, mugen/internal/spend, mugen/internal/export, mugen/internal/importer, mugen/internal/prompt, mugen/internal/summary, mugen/internal/mcplink, mugen/internal/device, mugen/internal/hub, mugen/internal/command]
        one-interface:
          files: ["**/internal/**", "!$test", "!**/internal/testkit/**", "!**/modeltest/**"]
          deny:
            - { pkg: mugen/internal/model/, desc: only cmd/mugen knows which backend is in use }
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
