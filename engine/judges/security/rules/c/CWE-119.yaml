rules:
  - id: c-unbounded-read
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: Input of any length is read into a buffer of fixed size.
    pattern-either:
      - pattern: gets(...)
      - patterns:
          - pattern-either:
              - pattern: scanf($FORMAT, ...)
              - pattern: fscanf($FILE, $FORMAT, ...)
              - pattern: sscanf($TEXT, $FORMAT, ...)
          - metavariable-regex: { metavariable: $FORMAT, regex: '.*%[s\[]' }

  - id: c-limit-above-size
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: The limit allows more than the buffer holds.
    pattern-either:
      - patterns:
          - pattern-inside: |
              char $BUFFER[$SIZE];
              ...
          - pattern-either:
              - pattern: fgets($BUFFER, $LIMIT, ...)
              - pattern: snprintf($BUFFER, $LIMIT, ...)
              - pattern: strncpy($BUFFER, $FROM, $LIMIT)
              - pattern: read($FILE, $BUFFER, $LIMIT)
          - metavariable-comparison: { comparison: $LIMIT > $SIZE }
      - patterns:
          - pattern-inside: |
              char $BUFFER[$SIZE];
              ...
          - pattern: scanf("$FORMAT", $BUFFER)
          - metavariable-comparison: { comparison: 'str($SIZE) in str($FORMAT)' }
      - pattern: strncat($BUFFER, $FROM, sizeof($BUFFER))
      - pattern: strncat($BUFFER, $FROM, sizeof($BUFFER) - 1)
      - pattern: strncat($BUFFER, $FROM, sizeof($BUFFER) - strlen($BUFFER))
      - pattern: snprintf($BUFFER + $USED, sizeof($BUFFER), ...)
      - pattern: $BUFFER[sizeof($BUFFER)] = $VALUE

  - id: c-unbounded-string-copy
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: A string of any length is copied into a buffer without a check that it fits.
    patterns:
      - pattern-either:
          - patterns:
              - pattern: $COPY($TO, $FROM)
              - metavariable-regex: { metavariable: $COPY, regex: '^(strcpy|strcat|stpcpy|wcscpy|wcscat)$' }
              - pattern-not: $COPY($TO, "...")
              - pattern-not: '$COPY($TO, $WHICH ? "..." : "...")'
          - patterns:
              - pattern: sprintf($TO, $FORMAT, ...)
              - metavariable-regex: { metavariable: $FORMAT, regex: '.*%-?\d*s' }
      - pattern-not-inside: if (<... strlen($FROM) ...>) { ... }
      - pattern-not-inside: |
          if (<... strlen($FROM) ...>) { ... }
          ...
      - pattern-not-inside: |
          $LENGTH = <... strlen($FROM) ...>;
          ...
          if (<... $LENGTH ...>) { ... }
          ...
      - pattern-not-inside: |
          $LENGTH = snprintf(NULL, ...);
          ...
          if (<... $LENGTH ...>) { ... }
          ...
      - pattern-not-inside: |
          $TO = malloc(...);
          ...

  - id: c-unchecked-length
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: The amount written follows from the input, and is not checked against the room that is left.
    pattern-sources:
      - patterns:
          - pattern-inside: $RETURNS $FUNCTION(..., $TYPE $LENGTH, ...) { ... }
          - metavariable-regex: { metavariable: $TYPE, regex: '.*\b(size_t|int|long|unsigned|uint\d+_t)$' }
          # Not the size of the buffer itself.
          - metavariable-regex: { metavariable: $LENGTH, regex: '^(?!.*(size|cap|max|limit|room))' }
          - focus-metavariable: $LENGTH
      - pattern: strlen(...)
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: <... $LENGTH ...> > $LIMIT
              - pattern: <... $LENGTH ...> >= $LIMIT
              - pattern: <... $LENGTH ...> < $LIMIT
              - pattern: <... $LENGTH ...> <= $LIMIT
              - pattern: $LIMIT < $LENGTH
              - pattern: $LIMIT > $LENGTH
              - pattern: $LIMIT >= $LENGTH
          - metavariable-regex: { metavariable: $LENGTH, regex: '^[a-z_]\w*$' }
          - metavariable-regex: { metavariable: $LIMIT, regex: '^(?!0$)' }
          - focus-metavariable: $LENGTH
      - pattern: sizeof(...) - $USED
      - pattern: sizeof(...) - $USED - 1
      - pattern: MIN(...)
      - pattern: min(...)
    pattern-sinks:
      - patterns:
          - pattern: $COPY($TO, $FROM, $LENGTH)
          - metavariable-regex: { metavariable: $COPY, regex: '^(memcpy|memmove|strncpy|strncat)$' }
          - pattern-not-inside: |
              $TO = malloc(...);
              ...
          - focus-metavariable: $LENGTH

  - id: c-offset-left-out-of-check
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: The check leaves out how much of the buffer is already in use.
    patterns:
      - pattern-either:
          - pattern: memcpy($BUFFER + $USED, $FROM, $LENGTH)
          - pattern: memcpy(&$BUFFER[$USED], $FROM, $LENGTH)
      - pattern-inside: |
          if ($LENGTH > sizeof($BUFFER)) { ... }
          ...
      - pattern-not-inside: |
          if (<... $USED ...>) { ... }
          ...

  - id: c-unbounded-copy-loop
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: The loop writes for as long as there is input, whatever the buffer holds.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $BUFFER[$AT++] = $VALUE
              - pattern: $BUFFER[$AT + $OFFSET] = $VALUE
              - pattern: "*$AT++ = $VALUE"
              - patterns:
                  - pattern: $BUFFER[$AT] = $VALUE
                  - pattern-not-inside: |
                      for (...; <... $AT < $LIMIT ...>; ...) $LOOP;
          - pattern-either:
              - pattern-inside: while (...) $BODY;
              - pattern-inside: for (...; $CONDITION; ...) $BODY;
          - pattern-not-inside: while (<... $AT < $LIMIT ...>) $LOOP;
          - pattern-not-inside: while (<... $AT + 1 < $LIMIT ...>) $LOOP;
          - pattern-not-inside: while (<... sizeof(...) ...>) $LOOP;
          - pattern-not-inside: for (...; <... $AT < $LIMIT ...>; ...) $LOOP;
          - pattern-not-inside: for (...; <... sizeof(...) ...>; ...) $LOOP;
          - pattern-not-inside: if (<... $AT ...>) { ... }
          - pattern-not-inside: |
              if (<... $AT ...>) { ... }
              ...
          - pattern-not-inside: |
              if (<... sizeof(...) ...>) { ... }
              ...
          - pattern-not-inside: |
              $ROOM = <... sizeof(...) ...>;
              ...
      - patterns:
          - pattern: $USED += snprintf($BUFFER + $USED, ...)
          - pattern-not-inside: for (...; <... $USED ...>; ...) $LOOP;
          - pattern-not-inside: if (<... $USED ...>) { ... }
          - pattern-not-inside: |
              ...
              if (<... $USED ...>) { ... }
          - pattern-not-inside: |
              if (<... $USED ...>) { ... }
              ...
