rules:
  - id: python-fixed-password
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-798 }
    message: The password is written into the program, where anyone who has a copy can read it.
    options: { taint_assume_safe_functions: true, taint_assume_safe_indexes: true }
    pattern-sources:
      - patterns:
          - pattern: '"=~/.+/"'
          - pattern-not-inside: $TABLE[...]
          - pattern-not-inside: $CALL(...).$METHOD(...)
      - pattern: os.environ.get($NAME, "=~/.+/")
      - pattern: os.getenv($NAME, "=~/.+/")
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $CALL(..., password=$SECRET, ...)
              - pattern: $CALL(..., passwd=$SECRET, ...)
              - pattern: $SERVER.login($USER, $SECRET)
              - pattern: '{..., "password": $SECRET, ...}'
          - focus-metavariable: $SECRET

  - id: python-password-in-address
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-798 }
    message: The password is written into the program, where anyone who has a copy can read it.
    patterns:
      - pattern: '"$TEXT"'
      - metavariable-regex: { metavariable: $TEXT, regex: '(?s).*(\w://\w+:[^@{}%\s]+@|\bpassword=''?[^\s{%''])' }

  - id: python-password-in-constant
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-798 }
    message: The password is written into the program, where anyone who has a copy can read it.
    patterns:
      - pattern-either:
          - pattern: $NAME = "=~/.+/"
          - pattern: $NAME = os.environ.get($VARIABLE, "=~/.+/")
          - pattern: $NAME = os.getenv($VARIABLE, "=~/.+/")
      - metavariable-regex: { metavariable: $NAME, regex: '(?i)\w*(password|passwd|_pass|_pwd|secret|api_key)$' }
