rules:
  - id: c-compared-with-fixed-secret
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-798 }
    message: The password is written into the program, where anyone who has a copy can read it.
    options: { taint_assume_safe_functions: true }
    pattern-sources:
      - patterns:
          - pattern: '"$TEXT"'
          - metavariable-regex: { metavariable: $TEXT, regex: '^[^\\%]{3,}$' }
    pattern-sinks:
      - patterns:
          - pattern: $COMPARE(..., $SECRET, ...)
          - metavariable-regex: { metavariable: $COMPARE, regex: '^(strn?(case)?cmp|memcmp|CRYPTO_memcmp)$' }
          - focus-metavariable: $SECRET

  - id: c-secret-in-constant
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-798 }
    message: The password is written into the program, where anyone who has a copy can read it.
    pattern-regex: >-
      (?i)(?:#\s*define\s+|\bchar\b[\s*]*(?:const\s+)?)(?!\w*(?:env|var|file|path|prompt))\w*(?:passw|secret|pin\b|code\b|expected)\w*(?:\[\w*\])?[ \t]*=?[ \t]*"[^"/\n][^"\n]+"
