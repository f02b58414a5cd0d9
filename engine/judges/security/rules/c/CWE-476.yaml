# gcc's analyzer knows that malloc can fail, but not that these can.
rules:
  - id: c-result-may-be-null
    mode: taint
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-476 }
    message: The pointer may be NULL here, because the call that gave it can fail.
    options: { taint_assume_safe_functions: true }
    pattern-sources:
      - exact: true
        patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: ^(getenv|secure_getenv|fopen|fdopen|popen|opendir|getpwnam|getpwuid|strdup|strchr|strrchr|strtok)$
    pattern-sanitizers:
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $POINTER == NULL
              - pattern: $POINTER != NULL
              - pattern: NULL == $POINTER
              - pattern: NULL != $POINTER
              - pattern: $POINTER == 0
              - pattern: "!$POINTER"
              - pattern: $POINTER && $OTHER
              - pattern: "$POINTER ? $THEN : $ELSE"
              - pattern: if ($POINTER) { ... }
              - pattern: ($POINTER = $CALL) == NULL
              - pattern: ($POINTER = $CALL) != NULL
              - pattern: "!($POINTER = $CALL)"
          - metavariable-regex: { metavariable: $POINTER, regex: '^\w+$' }
          - focus-metavariable: $POINTER
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $USE(..., $POINTER, ...)
                  - metavariable-regex:
                      metavariable: $USE
                      regex: ^(str\w+|mem\w+|ato[ifl]|f?getc|fgets|getline|fread|fwrite|fscanf|feof|fclose|readdir)$
              - pattern: $POINTER->$MEMBER
              - pattern: $POINTER[$INDEX]
          - pattern-not-inside: $POINTER && $OTHER
          - pattern-not-inside: $POINTER != NULL && $OTHER
          - pattern-not-inside: "$POINTER ? $THEN : $ELSE"
          - focus-metavariable: $POINTER

  - id: c-carries-on-after-null
    languages: [c]
    severity: ERROR
    metadata: { cwe: CWE-476 }
    message: The failure is reported, but the code carries on with the NULL pointer.
    patterns:
      - pattern-either:
          - pattern-inside: |
              if ($POINTER == NULL) $REPORT;
              ...
          - pattern-inside: |
              if (!$POINTER) $REPORT;
              ...
      - metavariable-regex: { metavariable: $REPORT, regex: '^\{?\s*(perror|f?printf|f?puts)\([^;]*;?\s*\}?$' }
      - pattern: $USE(..., $POINTER, ...)
      - metavariable-regex: { metavariable: $USE, regex: '^(str\w+|f?getc|fgets|getline|fread|fscanf|fclose)$' }
      - pattern-not-inside: if ($FAILED) $THEN; else $OTHERWISE;
