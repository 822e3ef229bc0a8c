version: "2"
run:
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, gocritic, gosec, intrange, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    gosec:
      # Indexes and counts are bounded by validation, far below int32's range.
      excludes: [G115]
    revive:
      rules:
      - name: exported
      - name: package-comments
      - name: context-as-argument
      - name: error-strings
      - name: receiver-naming
      - name: unused-parameter
      - name: var-naming
    staticcheck:
      dot-import-whitelist: [github.com/jobkit/jobkit/jobs/jobstest]
  exclusions:
    presets: [std-error-handling]
    rules:
    # Tests and their harness run the commands, read the files and seed the randomness that they choose.
    - {linters: [gosec], path: '_test\.go|internal/rigs/cluster/'}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/jobkit/jobkit]
