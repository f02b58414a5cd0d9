# Java checks its memory, so there is no use after free, and the other flaws end in an exception or a wrong number.
rules:
  - id: java-write-one-past-the-end
    languages: [java]
    severity: ERROR
    metadata: { cwe: CWE-787 }
    message: This writes one element past the end of the array.
    pattern-either:
      - pattern: $ARRAY[$ARRAY.length] = $VALUE
      - patterns:
          - pattern: $ARRAY[$AT] = $VALUE
          - pattern-either:
              - pattern-inside: for (...; $AT <= $ARRAY.length; ...) $BODY;
              - patterns:
                  - pattern-inside: for (...; $AT <= $SIZE; ...) $BODY;
                  - pattern-inside: |
                      $ARRAY = new $TYPE[$SIZE];
                      ...
          - pattern-not-inside: if (<... $AT ...>) { ... }

  - id: java-read-one-past-the-end
    languages: [java]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: The loop goes one element past the end.
    patterns:
      - pattern-either:
          - patterns:
              - pattern: $ARRAY[$AT]
              - pattern-inside: for (...; $AT <= $ARRAY.length; ...) $BODY;
              - pattern-not-inside: $ARRAY[$AT] = $VALUE
          - patterns:
              - pattern: $TEXT.charAt($AT)
              - pattern-inside: for (...; $AT <= $TEXT.length(); ...) $BODY;
      - pattern-not-inside: if (<... $AT ...>) { ... }
      - pattern-not-inside: "<... $AT ...> ? $THEN : $ELSE"
      - pattern-not-inside: <... $AT ...> || $OTHER
      - pattern-not-inside: <... $AT ...> && $OTHER
      - pattern-not-inside: |
          if (<... $AT ...>) { ... }
          ...

  - id: java-used-where-null
    languages: [java]
    severity: ERROR
    metadata: { cwe: CWE-476 }
    message: The reference is used where it is known to be null.
    patterns:
      - pattern-either:
          - pattern: $OBJECT.$MEMBER
          - pattern: $OBJECT.$METHOD(...)
      - pattern-either:
          - pattern-inside: $OBJECT == null && $USE
          - pattern-inside: $OBJECT != null || $USE

  - id: java-widened-too-late
    languages: [java]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: The product is worked out as an int, and can overflow before it is widened or reduced.
    patterns:
      - pattern-either:
          - pattern: "long $RESULT = $FIRST * $SECOND;"
          - pattern: "(long) ($FIRST * $SECOND)"
          - patterns:
              - pattern: ($FIRST * $SECOND) % $MODULUS
              - metavariable-regex: { metavariable: $MODULUS, regex: '(?i)^(mod|1_?000_?000_?007)$' }
      # By their declarations, since semgrep's own types take a long for an int.
      - pattern-either:
          - pattern-inside: $RETURNS $METHOD(..., int $FIRST, ...) { ... }
          - pattern-inside: |
              int $FIRST = $FIRST_VALUE;
              ...
      - pattern-either:
          - pattern-inside: $RETURNS $METHOD(..., int $SECOND, ...) { ... }
          - pattern-inside: |
              int $SECOND = $SECOND_VALUE;
              ...
      # semgrep looks through a cast.
      - pattern-not-regex: \((long|double)\) *\w

  - id: java-past-the-limit
    languages: [java]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: The result does not fit in an int.
    pattern-either:
      - pattern: Integer.MAX_VALUE + 1
      - pattern: Integer.MIN_VALUE - 1
      - pattern: -Integer.MIN_VALUE
