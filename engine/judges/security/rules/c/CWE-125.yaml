rules:
  - id: c-length-from-the-data
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-125 }
    message: The data states its own length, which is not checked against how much data there is.
    pattern-sources:
      - patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., $TYPE *$DATA, ...) { ... }
          - pattern: $DATA[$AT]
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., size_t $SIZE, ...) { ... }
          - pattern-either:
              - pattern: <... $LENGTH ...> > <... $SIZE ...>
              - pattern: $LENGTH + $HEADER > $SIZE
              - pattern: $HEADER + $LENGTH > $SIZE
              - pattern: $SIZE < $LENGTH + $HEADER
              - pattern: $SIZE < $HEADER + $LENGTH
              - pattern: <... $LENGTH ...> <= <... $SIZE ...>
              - pattern: <... $LENGTH ...> < <... $SIZE ...>
              - pattern: <... $LENGTH ...> != <... $SIZE ...>
              - pattern: <... $SIZE ...> < <... $LENGTH ...>
              - pattern: <... $SIZE ...> >= <... $LENGTH ...>
              - pattern: <... $SIZE ...> != <... $LENGTH ...>
          - focus-metavariable: $LENGTH
      - by-side-effect: true
        patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., size_t $SIZE, ...) { ... }
          - pattern-inside: |
              $LEFT = <... $SIZE ...>;
              ...
          - pattern-either:
              - pattern: $LENGTH > $LEFT
              - pattern: $LENGTH < $LEFT
              - pattern: $LENGTH <= $LEFT
              - pattern: $LEFT < $LENGTH
          - focus-metavariable: $LENGTH
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: memcpy($TO, $FROM, $LENGTH)
              - pattern: memmove($TO, $FROM, $LENGTH)
              - pattern: for (...; $AT < $LENGTH; ...) $BODY;
          - pattern-not-inside: |
              if (<... $LENGTH + $HEADER > $SIZE ...>) { ... }
              ...
          - pattern-not-inside:
              patterns:
                - pattern-either:
                    - pattern: if ($CHECK) { ... }
                    - pattern: |
                        if ($CHECK) { ... }
                        ...
                - metavariable-regex:
                    metavariable: $CHECK
                    regex: '(?s).*\w\[\d\]'
          - focus-metavariable: $LENGTH
