rules:
  - id: c-unchecked-arithmetic
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: A number from outside is added or multiplied with no check that the result fits its type.
    patterns:
      - pattern-inside: $RETURNS $FUNCTION(..., $TYPE $NUMBER, ...) { ... }
      - metavariable-regex: { metavariable: $TYPE, regex: '^(unsigned |signed )?(int|short|unsigned|u?int(16|32)_t)$' }
      - pattern-either:
          - pattern: $NUMBER * $OTHER
          - pattern: $OTHER * $NUMBER
          - pattern: $NUMBER + $OTHER
          - pattern: $OTHER + $NUMBER
          - pattern: $OTHER += $NUMBER
          - pattern: $OTHER *= $NUMBER
      # Done in a wider type.
      - pattern-not-regex: \((unsigned )?(long( long)?|u?int64_t|size_t|double)\) *[\w>.-]+ *[*+]|\dU?LL
      - pattern-not-inside: |
          long long $OTHER = $VALUE;
          ...
      - pattern-not-inside: |
          int64_t $OTHER = $VALUE;
          ...
      # Checked against a limit beforehand.
      - pattern-not-inside:
          patterns:
            - pattern-either:
                - pattern: if ($CHECK) { ... }
                - pattern: |
                    if ($CHECK) { ... }
                    ...
            - metavariable-regex:
                metavariable: $CHECK
                regex: '(?s).*(MAX|overflow|[<>]=? *\(?(\d\d|[A-Z_]{3}|max|limit))'

  - id: c-narrowed-result
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: The result is worked out in a wide type, and then narrowed with no check that it fits.
    patterns:
      - pattern-inside: int $FUNCTION(...) { ... }
      - pattern-inside: |
          $TYPE $WIDE = $VALUE;
          ...
      - metavariable-regex: { metavariable: $TYPE, regex: '^(long|long long|int64_t)$' }
      - pattern-either:
          - pattern: (int) $WIDE
          - pattern: return $WIDE;
      - pattern-not-inside: |
          if (<... $WIDE ...>) { ... }
          ...
      - pattern-not-inside: "<... $WIDE ...> ? $THEN : $ELSE"

  - id: c-narrowed-at-once
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: The result is worked out in a wide type, and then narrowed with no check that it fits.
    pattern-regex: (\(int\) *\(|return )\((long( long)?|int64_t)\) *[\w>.-]+ *[*+][^;?]*;

  - id: c-unchecked-allocation-size
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: The size is a product of three numbers, which can wrap around even in size_t.
    pattern-sources:
      - patterns:
          - pattern: $FIRST * $SECOND * $THIRD
          - pattern-not-inside: |
              if (<... $VALUE > $LIMIT ...>) { ... }
              ...
    pattern-sinks:
      - patterns:
          - pattern: malloc($SIZE)
          - pattern-not-inside: |
              if (<... $SIZE / $FACTOR ...>) { ... }
              ...
          - focus-metavariable: $SIZE
