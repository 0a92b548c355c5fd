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
        services:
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
        # The arrows of docs/architecture.md: which of Sluice's packages each package may import.
        leaves:
          files: ["**/shared/backoff/**", "**/shared/budget/**", "**/shared/fault/**", "**/shared/filename/**", "**/shared/finding/**", "**/shared/normalize/**", "**/shared/progress/**", "**/shared/record/**", "**/shared/scratch/**", "**/shared/text/**", "!$test"]
          list-mode: lax
          deny: &arrows [{ pkg: sluice/, desc: "imports follow the data: see docs/architecture.md" }]
        columnar:
          files: ["**/shared/internal/columnar/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/record]
        fuzzy:
          files: ["**/shared/fuzzy/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/normalize]
        notation:
          files: ["**/shared/notation/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/internal, sluice/shared/record]
        format:
          files: ["**/shared/format/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/format, sluice/shared/record]
        source:
          files: ["**/shared/source/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/job, sluice/shared/source]
        job:
          files: ["**/shared/job/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/filename, sluice/shared/format, sluice/shared/job, sluice/shared/normalize, sluice/shared/notation, sluice/shared/record, sluice/shared/source, sluice/shared/text]
        store:
          files: ["**/shared/store/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/backoff, sluice/shared/internal, sluice/shared/record, sluice/shared/scratch, sluice/shared/store]
        jobstore:
          files: ["**/shared/jobstore/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/backoff, sluice/shared/fault, sluice/shared/internal, sluice/shared/job, sluice/shared/jobstore, sluice/shared/store]
        schema:
          files: ["**/shared/schema/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/format, sluice/shared/internal, sluice/shared/job, sluice/shared/normalize, sluice/shared/notation, sluice/shared/record, sluice/shared/store, sluice/shared/text]
        layout:
          files: ["**/shared/layout/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/format, sluice/shared/internal, sluice/shared/record, sluice/shared/schema, sluice/shared/text]
        profile:
          files: ["**/shared/profile/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/record, sluice/shared/schema, sluice/shared/text]
        table:
          files: ["**/shared/table/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/format, sluice/shared/internal, sluice/shared/job, sluice/shared/layout, sluice/shared/notation, sluice/shared/profile, sluice/shared/record, sluice/shared/schema, sluice/shared/text]
        changeset:
          files: ["**/shared/changeset/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/internal, sluice/shared/record, sluice/shared/scratch, sluice/shared/store]
        plan:
          files: ["**/shared/plan/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/changeset, sluice/shared/fault, sluice/shared/job, sluice/shared/record, sluice/shared/schema, sluice/shared/scratch, sluice/shared/store, sluice/shared/table, sluice/shared/text]
        guard:
          files: ["**/shared/guard/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/job, sluice/shared/plan, sluice/shared/schema, sluice/shared/table, sluice/shared/text]
        anomaly:
          files: ["**/shared/anomaly/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/finding, sluice/shared/guard, sluice/shared/job, sluice/shared/plan, sluice/shared/record, sluice/shared/schema, sluice/shared/table, sluice/shared/text]
        document:
          files: ["**/shared/document/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/backoff, sluice/shared/store]
        lease:
          files: ["**/shared/lease/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/backoff, sluice/shared/document, sluice/shared/store]
        ledger:
          files: ["**/shared/ledger/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/backoff, sluice/shared/changeset, sluice/shared/document, sluice/shared/fault, sluice/shared/filename, sluice/shared/finding, sluice/shared/internal, sluice/shared/lease, sluice/shared/record, sluice/shared/store, sluice/shared/text]
        sequence:
          files: ["**/shared/sequence/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/filename, sluice/shared/finding, sluice/shared/ledger]
        writer:
          files: ["**/shared/writer/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/backoff, sluice/shared/internal, sluice/shared/lease, sluice/shared/store, sluice/shared/text]
        input:
          files: ["**/shared/input/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/job, sluice/shared/ledger, sluice/shared/progress, sluice/shared/record, sluice/shared/scratch, sluice/shared/source, sluice/shared/store, sluice/shared/table]
        advice:
          files: ["**/shared/advice/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/fault, sluice/shared/ledger, sluice/shared/text]
        notify:
          files: ["**/shared/notify/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/advice, sluice/shared/finding, sluice/shared/ledger, sluice/shared/text]
        dryrun:
          files: ["**/shared/dryrun/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/changeset, sluice/shared/lease, sluice/shared/source, sluice/shared/store]
        run:
          files: ["**/shared/run/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/advice, sluice/shared/anomaly, sluice/shared/backoff, sluice/shared/budget, sluice/shared/changeset, sluice/shared/dryrun, sluice/shared/fault, sluice/shared/filename, sluice/shared/finding, sluice/shared/format, sluice/shared/guard, sluice/shared/input, sluice/shared/internal, sluice/shared/job, sluice/shared/lease, sluice/shared/ledger, sluice/shared/match, sluice/shared/notify, sluice/shared/plan, sluice/shared/progress, sluice/shared/record, sluice/shared/schema, sluice/shared/scratch, sluice/shared/sequence, sluice/shared/store, sluice/shared/table, sluice/shared/text, sluice/shared/writer]
        inbox:
          files: ["**/shared/inbox/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/advice, sluice/shared/backoff, sluice/shared/budget, sluice/shared/dryrun, sluice/shared/fault, sluice/shared/filename, sluice/shared/finding, sluice/shared/format, sluice/shared/input, sluice/shared/internal, sluice/shared/job, sluice/shared/jobstore, sluice/shared/lease, sluice/shared/ledger, sluice/shared/notify, sluice/shared/progress, sluice/shared/run, sluice/shared/scratch, sluice/shared/source, sluice/shared/store, sluice/shared/text]
        scheduler:
          files: ["**/shared/scheduler/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/advice, sluice/shared/job, sluice/shared/jobstore, sluice/shared/ledger, sluice/shared/notify]
        dataset:
          files: ["**/shared/dataset/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/changeset, sluice/shared/fault, sluice/shared/format, sluice/shared/internal, sluice/shared/job, sluice/shared/jobstore, sluice/shared/ledger, sluice/shared/notation, sluice/shared/record, sluice/shared/scheduler, sluice/shared/schema, sluice/shared/scratch, sluice/shared/store, sluice/shared/text]
        report:
          files: ["**/shared/report/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/advice, sluice/shared/changeset, sluice/shared/dataset, sluice/shared/job, sluice/shared/jobstore, sluice/shared/ledger, sluice/shared/notify, sluice/shared/scheduler, sluice/shared/schema, sluice/shared/store, sluice/shared/text]
        inspect:
          files: ["**/shared/inspect/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/changeset, sluice/shared/dataset, sluice/shared/fault, sluice/shared/filename, sluice/shared/guard, sluice/shared/input, sluice/shared/job, sluice/shared/plan, sluice/shared/record, sluice/shared/schema, sluice/shared/scratch, sluice/shared/table]
        match:
          files: ["**/shared/match/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/changeset, sluice/shared/dataset, sluice/shared/document, sluice/shared/fault, sluice/shared/fuzzy, sluice/shared/input, sluice/shared/job, sluice/shared/ledger, sluice/shared/match, sluice/shared/normalize, sluice/shared/record, sluice/shared/schema, sluice/shared/scratch, sluice/shared/store, sluice/shared/table, sluice/shared/text]
        datahub:
          files: ["**/shared/datahub/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/dataset, sluice/shared/fault, sluice/shared/internal, sluice/shared/job, sluice/shared/jobstore, sluice/shared/ledger, sluice/shared/record, sluice/shared/schema, sluice/shared/store, sluice/shared/text]
        erase:
          files: ["**/shared/erase/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/anomaly, sluice/shared/changeset, sluice/shared/dataset, sluice/shared/fault, sluice/shared/internal, sluice/shared/job, sluice/shared/jobstore, sluice/shared/ledger, sluice/shared/match, sluice/shared/record, sluice/shared/run, sluice/shared/schema, sluice/shared/store, sluice/shared/text]
        internal:
          files: ["**/shared/internal/**", "!$test"]
          list-mode: lax
          deny: *arrows
          allow: [sluice/shared/backoff, sluice/shared/format, sluice/shared/internal, sluice/shared/notation, sluice/shared/record, sluice/shared/schema, sluice/shared/scratch]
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
