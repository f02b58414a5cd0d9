rules:
  - id: c-open-permissions
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-732 }
    message: The mode lets every user of the machine read or change the file.
    patterns:
      - pattern-either:
          - pattern: open($PATH, $FLAGS, $MODE)
          - pattern: openat($FOLDER, $PATH, $FLAGS, $MODE)
          - pattern: creat($PATH, $MODE)
          - pattern: chmod($PATH, $MODE)
          - pattern: fchmod($FILE, $MODE)
      - metavariable-regex: { metavariable: $MODE, regex: '(?s)^0[0-7]*[2-7]$|.*S_I(ROTH|WOTH|RWXO)' }

  - id: c-default-permissions
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-732 }
    message: The file is made with the default mode, which usually lets every user of the machine read it.
    patterns:
      - pattern: fopen($PATH, "=~/^[wa]/")
      - pattern-not-inside: $RETURNS $FUNCTION(...) { ... umask(...); ... }
      - pattern-not-inside: $RETURNS $FUNCTION(...) { ... chmod(...); ... }
      - pattern-not-inside: $RETURNS $FUNCTION(...) { ... fchmod(...); ... }
