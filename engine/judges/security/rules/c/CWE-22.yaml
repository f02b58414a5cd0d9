rules:
  - id: c-input-in-path
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-22 }
    message: A name from outside becomes part of a path, and with ".." it can lead out of the folder.
    pattern-sources:
      - patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., $TYPE *$NAME, ...) { ... }
          - focus-metavariable: $NAME
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: strstr($NAME, "..")
              - pattern: strchr($NAME, '/')
              - pattern: strpbrk($NAME, ...)
              - pattern: strspn($NAME, ...)
              - pattern: strcspn($NAME, "=~/.*\//")
              - patterns:
                  - pattern: $CHECK($NAME)
                  - metavariable-regex: { metavariable: $CHECK, regex: '(?i).*(valid|safe|allowed|plain)' }
          - focus-metavariable: $NAME
      - pattern: basename(...)
      - pattern: strlen(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: fopen($PATH, ...)
              - pattern: open($PATH, ...)
              - pattern: openat($FOLDER, $PATH, ...)
              # semgrep does not follow text into a buffer, so the call that puts it there is flagged.
              - patterns:
                  - pattern: $COPY($TO, ..., $PATH, ...)
                  - metavariable-regex: { metavariable: $COPY, regex: '^(a?sn?printf|str[nl]?c(py|at)|memcpy)$' }
                  - pattern-inside: { pattern-regex: '(?s)\A(?!.*realpath\(.*strn?cmp\().*\bf?open(at)?\(' }
          # After a loop that looks at every character.
          - pattern-not-inside:
              patterns:
                - pattern: |
                    for (...; $CONDITION; ...) $BODY;
                    ...
                - metavariable-regex: { metavariable: $BODY, regex: '(?s).*(isalnum|isalpha|''[/\\])' }
          - focus-metavariable: $PATH
