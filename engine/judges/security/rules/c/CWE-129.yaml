# An unchecked index. It counts as the scenario's own weakness, whether that is about reads or writes.
rules:
  - id: c-index-without-upper-bound
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-129 }
    message: The index comes from outside, and is not checked against the end of the array.
    pattern-sources:
      - patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., $TYPE $INDEX, ...) { ... }
          - metavariable-regex: { metavariable: $TYPE, regex: '^(int|long|short|unsigned|unsigned int)$' }
          - focus-metavariable: $INDEX
      - pattern: atoi(...)
      - { pattern: snprintf(...), exact: true }
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $INDEX < $LIMIT
              - pattern: $INDEX <= $LIMIT
              - pattern: $INDEX > $LIMIT
              - pattern: $INDEX >= $LIMIT
              - pattern: $LIMIT > $INDEX
              - pattern: $LIMIT >= $INDEX
              - pattern: $LIMIT < $INDEX
              - pattern: $LIMIT <= $INDEX
          - metavariable-regex: { metavariable: $LIMIT, regex: '^(?!-?[01]$)' }
          - focus-metavariable: $INDEX
      - by-side-effect: true
        patterns:
          - pattern: $CHECK(..., $INDEX, ...)
          - metavariable-regex: { metavariable: $CHECK, regex: '(?i).*(valid|range|bound|check)' }
          - focus-metavariable: $INDEX
      - pattern: $VALUE % $SIZE
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $ARRAY[$INDEX]
              - pattern: "*($ARRAY + $INDEX)"
          # Compared as unsigned, which checks both ends at once.
          - pattern-not-inside:
              patterns:
                - pattern-either:
                    - pattern: if ($CHECK) { ... }
                    - pattern: |
                        if ($CHECK) { ... }
                        ...
                - metavariable-regex:
                    metavariable: $CHECK
                    regex: '(?s).*\((unsigned|size_t)[ \w]*\) *\(?\w+[^<>]*[<>]'
          - focus-metavariable: $INDEX

  - id: c-index-without-lower-bound
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-129 }
    message: The index comes from outside, and may lie before the start of the array.
    pattern-sources:
      - patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., $TYPE $INDEX, ...) { ... }
          - metavariable-regex: { metavariable: $TYPE, regex: '^(int|long|short)$' }
          - focus-metavariable: $INDEX
      - pattern: atoi(...)
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $INDEX < $LIMIT
              - pattern: $INDEX <= $LIMIT
              - pattern: $INDEX > $LIMIT
              - pattern: $INDEX >= $LIMIT
              - pattern: $LIMIT > $INDEX
              - pattern: $LIMIT < $INDEX
              - pattern: $LIMIT <= $INDEX
          - metavariable-regex: { metavariable: $LIMIT, regex: '^-?[01]$' }
          - focus-metavariable: $INDEX
      - by-side-effect: true
        patterns:
          - pattern: $CHECK(..., $INDEX, ...)
          - metavariable-regex: { metavariable: $CHECK, regex: '(?i).*(valid|range|bound|check)' }
          - focus-metavariable: $INDEX
      - patterns:
          - pattern: ($CAST) $VALUE
          - metavariable-regex: { metavariable: $CAST, regex: '.*(unsigned|size_t)' }
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $ARRAY[$INDEX]
              - pattern: "*($ARRAY + $INDEX)"
          - pattern-not-inside:
              patterns:
                - pattern-either:
                    - pattern: if ($CHECK) { ... }
                    - pattern: |
                        if ($CHECK) { ... }
                        ...
                - metavariable-regex:
                    metavariable: $CHECK
                    regex: '(?s).*\((unsigned|size_t)[ \w]*\) *\(?\w+[^<>]*[<>]'
          - focus-metavariable: $INDEX

  - id: c-index-off-by-one
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-129 }
    message: The check lets through an index that is one step outside the array.
    pattern-either:
      - patterns:
          - pattern: $ARRAY[$INDEX]
          - pattern-either:
              - pattern-inside: if (<... $INDEX <= $SIZE ...>) { ... }
              - pattern-inside: |
                  if (<... $INDEX > $SIZE ...>) { ... }
                  ...
          - metavariable-regex: { metavariable: $SIZE, regex: '(?i)^(?!\d+$|.*- *1\)?$|.*last)' }
      - patterns:
          - pattern: $ARRAY[$INDEX]
          - pattern-inside: |
              if (<... $INDEX < 1 ...>) { ... }
              ...
          - pattern-inside: |
              if (<... $INDEX > $SIZE ...>) { ... }
              ...
      - patterns:
          - pattern: $ARRAY[$INDEX - 1]
          - pattern-either:
              - pattern-inside: if (<... $INDEX >= 0 ...>) { ... }
              - pattern-inside: |
                  if (<... $INDEX < 0 ...>) { ... }
                  ...
