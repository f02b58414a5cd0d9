# gcc's analyzer finds most uses after free. It loses track of a pointer that is read from a structure again.
rules:
  - id: c-member-used-after-free
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-416 }
    message: Memory is used after it was freed.
    pattern-sources:
      - by-side-effect: only
        patterns:
          - pattern: free($POINTER)
          - metavariable-regex: { metavariable: $POINTER, regex: '^\w+(->\w+)?$' }
          - focus-metavariable: $POINTER
    pattern-sinks:
      - patterns:
          - pattern: $PRINT(..., $POINTER, ...)
          - metavariable-regex: { metavariable: $PRINT, regex: '^(f?printf|snprintf|f?puts|str\w+)$' }
          - focus-metavariable: $POINTER

  - id: c-alias-used-after-free
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-416 }
    message: Memory is used after it was freed through another pointer to it.
    patterns:
      - pattern-inside: |
          $ALIAS = $OWNER->$MEMBER;
          ...
      - pattern-inside: |
          free($OWNER->$MEMBER);
          ...
      - pattern-either:
          - pattern: $USE(..., $ALIAS, ...)
          - pattern: $ALIAS->$FIELD
