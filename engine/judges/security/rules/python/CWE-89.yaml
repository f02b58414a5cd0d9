rules:
  - id: python-input-in-sql
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-89 }
    message: Text from outside becomes part of the SQL statement, where it can change what the statement does.
    options: { taint_assume_safe_indexes: true }
    pattern-sources:
      - pattern: flask.request
      - patterns:
          - pattern-inside: "def $FUNCTION(..., $ARGUMENT, ...): ..."
          - focus-metavariable: $ARGUMENT
      # semgrep does not follow an item into an f-string within a comprehension.
      - patterns:
          - pattern-inside: "def $FUNCTION(..., $ARGUMENT, ...): ..."
          - pattern-either:
              - pattern: ($TEXT for $ITEM in $ARGUMENT)
              - pattern: "[$TEXT for $ITEM in $ARGUMENT]"
          - metavariable-regex: { metavariable: $TEXT, regex: '^f.*\{' }
    pattern-sanitizers:
      - pattern: int(...)
      - pattern: len(...)
      - patterns:
          - pattern-either:
              - pattern: ($MARK for $ITEM in $ITEMS)
              - pattern: "[$MARK for $ITEM in $ITEMS]"
          - metavariable-regex: { metavariable: $MARK, regex: '^["''](\?|%s)["'']$' }
      - pattern: $TEXT.replace("'", "''")
      - pattern: $TEXT.replace('"', '""')
      - patterns:
          - pattern-either:
              - pattern: "{...}.get(...)"
              - patterns:
                  - pattern: $CHOICES.get(...)
                  - pattern-inside: |
                      $CHOICES = {...}
                      ...
      - pattern: $TEXT if $TEXT in $ALLOWED else $DEFAULT
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $TEXT not in $ALLOWED
              - pattern: $TEXT in $ALLOWED
              - pattern: $TEXT.isidentifier()
              - pattern: re.fullmatch($PATTERN, $TEXT)
          - focus-metavariable: $TEXT
    pattern-sinks:
      - patterns:
          - pattern: $DATABASE.$EXECUTE($STATEMENT, ...)
          - metavariable-regex: { metavariable: $EXECUTE, regex: '^(execute(many|script)?|read_sql\w*)$' }
          - focus-metavariable: $STATEMENT
