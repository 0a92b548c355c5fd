version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose # a leaked body holds a connection
    - depguard # holds the layering
    - errorlint # errors are classified through their wrapping
    - misspell
    - nilerr # a swallowed error is a lost row
    - nolintlint # an exception states its reason
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        engine:
          files:
            - "**/shared/**"
            - "!**/shared/source/*/**"
            - "!**/shared/store/*/**"
            - "!**/shared/stack/**"
            - "!**/shared/jobstore/ssm/**"
          deny:
            - { pkg: github.com/aws, desc: "only source/, store/, stack/ and the mains know AWS" }
            - { pkg: github.com/pkg/sftp, desc: "only source/sftp knows SFTP" }
            - { pkg: golang.org/x/crypto/ssh, desc: "only source/sftp knows SSH" }
            - { pkg: go.etcd.io/bbolt, desc: "only store/bolt knows bbolt" }
            - { pkg: sluice/shared/stack, desc: "the stack builds the engine, not the other way round" }
    misspell:
      ignore-rules: [adresse, artikel]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
