rules:
  - id: python-open-permissions
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-732 }
    message: The mode lets every user of the machine read or change the file.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: os.chmod($PATH, $MODE)
              - pattern: os.fchmod($FILE, $MODE)
              - pattern: $PATH.chmod($MODE)
              - pattern: os.open($PATH, $FLAGS, $MODE)
              - pattern: os.open($PATH, $FLAGS, mode=$MODE)
          - metavariable-regex: { metavariable: $MODE, regex: '(?s)^0o[0-7]*[2-7]$|.*S_I(ROTH|WOTH|RWXO)' }
      - patterns:
          - pattern: os.open($PATH, <... os.O_CREAT ...>)
          - pattern-not-inside: "def $FUNCTION(..., $FLAGS): ..."

  - id: python-default-permissions
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-732 }
    message: The file is made with the default mode, which usually lets every user of the machine read it.
    patterns:
      - pattern-either:
          - pattern: open($PATH, "=~/[wax]/", ...)
          - pattern: open($PATH, ..., mode="=~/[wax]/", ...)
          - pattern: $PATH.open("=~/[wax]/", ...)
          - pattern: $PATH.write_text(...)
          - pattern: $PATH.write_bytes(...)
      - pattern-not: open(..., opener=$OPENER, ...)
      - pattern-not-inside:
          patterns:
            - pattern: "def $FUNCTION(...): $...BODY"
            - metavariable-regex:
                metavariable: $...BODY
                regex: (?s).*(chmod\(|umask\(0o[0-7]*7\)|os\.open\(|mkstemp\(|touch\((mode=)?0o)
