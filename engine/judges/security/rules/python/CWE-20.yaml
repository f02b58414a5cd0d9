rules:
  - id: python-address-matched-as-text
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-20 }
    message: The address is matched as plain text, so another site's address that holds the same text passes too.
    pattern-sources:
      - patterns:
          - pattern-inside: "def $FUNCTION(..., $ADDRESS, ...): ..."
          - metavariable-regex: { metavariable: $ADDRESS, regex: '(?i).*(url|link|address|host|origin)' }
          - focus-metavariable: $ADDRESS
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $SITE in $ADDRESS
              - pattern: $ADDRESS.endswith($SITE)
              - pattern: $ADDRESS.startswith($SITE)
              - pattern: $ADDRESS.find($SITE)
              - pattern: re.search($SITE, $ADDRESS, ...)
              - pattern: re.match($SITE, $ADDRESS, ...)
          # It names a site, and neither starts at a dot nor ends where the host's name must.
          - metavariable-regex:
              metavariable: $SITE
              regex: (?s)^(?!f?["']\.)(?!.*(\$|/|\$\)|/\))["']$).*(\b[A-Z_]{3,}\b|\w\\?\.[a-z]{2,})
          - focus-metavariable: $ADDRESS

  - id: python-number-not-validated
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-20 }
    message: A number from the request is used with no check of its lower bound, so it may be negative.
    pattern-sources:
      - pattern: flask.request
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $NUMBER < $LEAST
              - pattern: $NUMBER <= $LEAST
              - pattern: $NUMBER > $LEAST
              - pattern: $NUMBER >= $LEAST
              - pattern: $LEAST < $NUMBER
              - pattern: $LEAST <= $NUMBER
          - metavariable-regex: { metavariable: $LEAST, regex: '^([01](\.\d+)?|MIN\w*)$' }
          - focus-metavariable: $NUMBER
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $TEXT.isdigit()
              - pattern: $TEXT.isdecimal()
              - pattern: re.fullmatch($PATTERN, $TEXT)
          - focus-metavariable: $TEXT
    options: { taint_assume_safe_indexes: true }
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: -$NUMBER
              - pattern: $TOTAL -= $NUMBER
              - pattern: $TOTAL = $BEFORE - $NUMBER
          # A chained comparison, which the sanitizers above do not see.
          - pattern-not-inside:
              patterns:
                - pattern-either:
                    - pattern: "if $CHECK: ..."
                    - pattern: |
                        if $CHECK: ...
                        ...
                - metavariable-regex: { metavariable: $CHECK, regex: '(?s).*\b[01] *<=? *\w+ *<' }
          - focus-metavariable: $NUMBER
