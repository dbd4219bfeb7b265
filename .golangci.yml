version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        - crypto/rand.Read
    gocritic:
      disabled-checks: [appendAssign]
    misspell:
      ignore-rules: [cancelled, cancelling]
    usestdlibvars:
      http-status-code: false
    # Imports point down the layers of docs/architecture.md, never up or along a row.
    depguard:
      rules:
        values:
          list-mode: lax
          files:
            - "**/internal/money/**"
            - "**/internal/fault/**"
            - "**/internal/id/**"
            - "**/internal/sign/**"
            - "**/internal/memory/**"
            - "**/internal/cores/**"
            - "**/internal/backup/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
        rehearse:
          list-mode: lax
          files:
            - "**/internal/rehearse/**"
          deny: [{pkg: flashmall/internal/, desc: a rehearsal speaks only HTTP}]
        stores:
          list-mode: lax
          files:
            - "**/internal/db/**"
            - "**/internal/kv/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
          allow:
            - flashmall/internal/money
            - flashmall/internal/fault
            - flashmall/internal/id
            - flashmall/internal/sign
            - flashmall/internal/memory
            - flashmall/internal/cores
        services:
          list-mode: lax
          files:
            - "**/internal/cache/**"
            - "**/internal/blob/**"
            - "**/internal/outbox/**"
            - "**/internal/mail/*.go"
            - "**/internal/audit/**"
            - "**/internal/sheet/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
          allow:
            - flashmall/internal/db
            - flashmall/internal/kv
            - flashmall/internal/money
            - flashmall/internal/fault
            - flashmall/internal/id
            - flashmall/internal/sign
            - flashmall/internal/memory
            - flashmall/internal/cores
            - flashmall/internal/cache/
        capabilities:
          list-mode: lax
          files:
            - "**/internal/account/**"
            - "**/internal/catalog/**"
            - "**/internal/search/**"
            - "**/internal/cart/**"
            - "**/internal/stock/**"
            - "**/internal/sale/**"
            - "**/internal/order/**"
            - "**/internal/reward/**"
            - "**/internal/payment/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
          allow:
            - flashmall/internal/cache
            - flashmall/internal/blob
            - flashmall/internal/outbox
            - flashmall/internal/mail
            - flashmall/internal/audit
            - flashmall/internal/db
            - flashmall/internal/kv
            - flashmall/internal/money
            - flashmall/internal/fault
            - flashmall/internal/id
            - flashmall/internal/sign
            - flashmall/internal/memory
            - flashmall/internal/cores
            - flashmall/internal/catalog/
            - flashmall/internal/search/
            - flashmall/internal/sale/
            - flashmall/internal/payment/
        transactions:
          list-mode: lax
          files:
            - "**/internal/checkout/**"
            - "**/internal/signin/*.go"
            - "**/internal/signin/social/**"
            - "**/internal/signin/sso/**"
            - "**/internal/staff/**"
            - "**/internal/event/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
          allow:
            - flashmall/internal/account
            - flashmall/internal/catalog
            - flashmall/internal/search
            - flashmall/internal/cart
            - flashmall/internal/stock
            - flashmall/internal/sale
            - flashmall/internal/order
            - flashmall/internal/reward
            - flashmall/internal/payment
            - flashmall/internal/cache
            - flashmall/internal/blob
            - flashmall/internal/outbox
            - flashmall/internal/mail
            - flashmall/internal/audit
            - flashmall/internal/db
            - flashmall/internal/kv
            - flashmall/internal/money
            - flashmall/internal/fault
            - flashmall/internal/id
            - flashmall/internal/sign
            - flashmall/internal/memory
            - flashmall/internal/cores
        claim-path:
          list-mode: lax
          files:
            - "**/internal/rush/**"
            - "**/internal/guard/**"
            - "**/internal/live/**"
            - "**/internal/bulk/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
          allow:
            - flashmall/internal/checkout
            - flashmall/internal/staff
            - flashmall/internal/event
            - flashmall/internal/account
            - flashmall/internal/catalog
            - flashmall/internal/search
            - flashmall/internal/cart
            - flashmall/internal/stock
            - flashmall/internal/sale
            - flashmall/internal/order
            - flashmall/internal/reward
            - flashmall/internal/payment
            - flashmall/internal/cache
            - flashmall/internal/blob
            - flashmall/internal/outbox
            - flashmall/internal/mail
            - flashmall/internal/audit
            - flashmall/internal/db
            - flashmall/internal/kv
            - flashmall/internal/money
            - flashmall/internal/fault
            - flashmall/internal/id
            - flashmall/internal/sign
            - flashmall/internal/memory
            - flashmall/internal/cores
            - flashmall/internal/guard/
            - flashmall/internal/sheet
        shop:
          list-mode: lax
          files:
            - "**/internal/shop/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
          allow:
            - flashmall/internal/rush
            - flashmall/internal/guard
            - flashmall/internal/live
            - flashmall/internal/bulk
            - flashmall/internal/sheet
            - flashmall/internal/checkout
            - flashmall/internal/staff
            - flashmall/internal/event
            - flashmall/internal/account
            - flashmall/internal/catalog
            - flashmall/internal/search
            - flashmall/internal/cart
            - flashmall/internal/stock
            - flashmall/internal/sale
            - flashmall/internal/order
            - flashmall/internal/reward
            - flashmall/internal/payment
            - flashmall/internal/cache
            - flashmall/internal/blob
            - flashmall/internal/outbox
            - flashmall/internal/mail
            - flashmall/internal/audit
            - flashmall/internal/db
            - flashmall/internal/kv
            - flashmall/internal/money
            - flashmall/internal/fault
            - flashmall/internal/id
            - flashmall/internal/sign
            - flashmall/internal/memory
            - flashmall/internal/cores
        edge:
          list-mode: lax
          files:
            - "**/internal/web/**"
            - "**/internal/worker/**"
            - "**/internal/demo/**"
            - "!$test"
          deny: [{pkg: flashmall/internal/, desc: imports point down the layers}]
          allow:
            - flashmall/internal/shop
            - flashmall/internal/rush
            - flashmall/internal/guard
            - flashmall/internal/live
            - flashmall/internal/bulk
            - flashmall/internal/sheet
            - flashmall/internal/checkout
            - flashmall/internal/staff
            - flashmall/internal/event
            - flashmall/internal/account
            - flashmall/internal/catalog
            - flashmall/internal/search
            - flashmall/internal/cart
            - flashmall/internal/stock
            - flashmall/internal/sale
            - flashmall/internal/order
            - flashmall/internal/reward
            - flashmall/internal/payment
            - flashmall/internal/cache
            - flashmall/internal/blob
            - flashmall/internal/outbox
            - flashmall/internal/mail
            - flashmall/internal/audit
            - flashmall/internal/db
            - flashmall/internal/kv
            - flashmall/internal/money
            - flashmall/internal/fault
            - flashmall/internal/id
            - flashmall/internal/sign
            - flashmall/internal/memory
            - flashmall/internal/cores
            - flashmall/internal/web/
  exclusions:
    generated: lax
    presets: [std-error-handling]
    rules:
      # One comment covers the list of id types.
      - {path: internal/id/id.go, linters: [revive], text: "exported type"}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [flashmall]
