version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    testifylint:
      disable:
        # Conversions are exact, so floats are compared exactly.
        - float-compare
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
