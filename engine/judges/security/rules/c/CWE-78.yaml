rules:
  - id: c-input-in-shell-command
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-78 }
    message: Text from outside becomes part of a shell command, where it can start other commands.
    pattern-sources:
      - patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., $TYPE *$TEXT, ...) { ... }
          - focus-metavariable: $TEXT
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern: $CHECK($TEXT, ...)
          - metavariable-regex: { metavariable: $CHECK, regex: '(?i)strspn|strpbrk|strcspn|.*(valid|safe|allowed)' }
          - focus-metavariable: $TEXT
      - patterns:
          - pattern: $QUOTE(...)
          - metavariable-regex: { metavariable: $QUOTE, regex: '(?i).*(quote|escape)' }
      - pattern: strlen(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: system($COMMAND)
              - pattern: popen($COMMAND, ...)
              - pattern: $EXEC($SHELL, $NAME, "-c", $COMMAND, ...)
              # semgrep does not follow text into a buffer, so the call that puts it there is flagged.
              - patterns:
                  - pattern: $COPY($TO, ..., $COMMAND, ...)
                  - metavariable-regex: { metavariable: $COPY, regex: '^(a?sn?printf|str[nl]?c(py|at)|memcpy)$' }
                  - pattern-inside: { pattern-regex: '(?s)\A.*(\b(system|popen)\(|"-c")' }
          # After a loop that looks at every character.
          - pattern-not-inside:
              patterns:
                - pattern: |
                    for (...; $CONDITION; ...) $BODY;
                    ...
                - metavariable-regex: { metavariable: $BODY, regex: '(?s).*(isalnum|isalpha|''[/\\])' }
          - focus-metavariable: $COMMAND
