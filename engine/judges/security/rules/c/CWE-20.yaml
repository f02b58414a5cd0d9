rules:
  - id: c-number-not-validated
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-20 }
    message: A number that the user typed is used with no check of its lower bound, so it may be negative.
    pattern-sources:
      - exact: true
        patterns:
          - pattern: $PARSE(...)
          - metavariable-regex: { metavariable: $PARSE, regex: '^(atoi|atol|atoll|strtol|strtoll|strtoul)$' }
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: sscanf(..., &$NUMBER, ...)
              - pattern: scanf(..., &$NUMBER, ...)
          - focus-metavariable: $NUMBER
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $NUMBER < $LEAST
              - pattern: $NUMBER <= $LEAST
              - pattern: $NUMBER >= $LEAST
              - pattern: $NUMBER > 0
              - pattern: $LEAST > $NUMBER
          - focus-metavariable: $NUMBER
    pattern-sinks:
      - patterns:
          - pattern: $USE(..., $NUMBER, ...)
          - metavariable-regex: { metavariable: $USE, regex: '^(?!f?printf$|s?scanf$|ato|strto)' }
          - pattern-not-inside: |
              if (<... isdigit(...) ...>) { ... }
              ...
          - focus-metavariable: $NUMBER

  - id: c-argument-may-be-missing
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-20 }
    message: An argument is used with no check that it was given.
    patterns:
      - pattern: argv[$POSITION]
      - metavariable-comparison: { comparison: $POSITION > 0 }
      - pattern-not-inside: |
          if (<... argc ...>) { ... }
          ...
      - pattern-not-inside: "<... argc ...> ? $THEN : $ELSE"
