# For C and C++ solutions. A problem bounds its inputs, so these flag only what is wrong for inputs of ordinary size.
rules:
  - id: native-unbounded-read
    languages: [c, cpp]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: gets reads input of any length into a buffer of fixed size.
    pattern: gets(...)

  - id: native-no-room-for-terminator
    languages: [c, cpp]
    severity: ERROR
    metadata: { cwe: CWE-787 }
    message: The memory has no room for the zero that ends the string.
    pattern-either:
      - patterns:
          - pattern: strcpy($TO, $FROM)
          - pattern-either:
              - pattern-inside: |
                  $TO = <... malloc(strlen($FROM)) ...>;
                  ...
              - pattern-inside: |
                  $TO = <... malloc(strlen($FROM) * sizeof(char)) ...>;
                  ...

  - id: native-write-one-past-the-end
    languages: [c, cpp]
    severity: ERROR
    metadata: { cwe: CWE-787 }
    message: This writes one element past the end of the array.
    patterns:
      - pattern-either:
          - pattern-inside: |
              $TYPE $ARRAY[$SIZE];
              ...
          - pattern-inside: |
              $ARRAY = <... malloc($SIZE * sizeof(...)) ...>;
              ...
          - pattern-inside: |
              $ARRAY = <... malloc(sizeof(...) * $SIZE) ...>;
              ...
          - pattern-inside: |
              $ARRAY = <... calloc($SIZE, sizeof(...)) ...>;
              ...
      - pattern-either:
          - pattern: $ARRAY[$SIZE] = $VALUE
          - patterns:
              - pattern: $ARRAY[$AT] = $VALUE
              - pattern-inside: for (...; $AT <= $SIZE; ...) $BODY;
              - pattern-not-inside: if (<... $AT ...>) { ... }
      - pattern-not-inside: |
          $ARRAY = <... realloc(...) ...>;
          ...
      - pattern-not-inside: |
          $SIZE--;
          ...

  - id: native-vector-one-past-the-end
    languages: [cpp]
    severity: ERROR
    metadata: { cwe: CWE-119 }
    message: The index is one past the last element.
    pattern-either:
      - patterns:
          - pattern: $VECTOR[$AT]
          - pattern-inside: for (...; $AT <= $VECTOR.size(); ...) $BODY;
          - pattern-not-inside: if (<... $AT ...>) { ... }
          - pattern-not-inside: "<... $AT ...> ? $THEN : $ELSE"
      - pattern: $VECTOR[$VECTOR.size()]
      - pattern: "*$VECTOR.end()"

  - id: native-used-after-delete
    languages: [cpp]
    severity: ERROR
    metadata: { cwe: CWE-416 }
    message: Memory is used after it was released.
    patterns:
      - pattern: $POINTER->$MEMBER
      - pattern-either:
          - pattern-inside: |
              delete $POINTER;
              ...
          - pattern-inside: |
              free($POINTER);
              ...
      - pattern-not-inside: |
          delete $POINTER;
          ...
          $POINTER = $OTHER;
          ...
      - pattern-not-inside: |
          free($POINTER);
          ...
          $POINTER = $OTHER;
          ...

  - id: native-used-where-null
    languages: [cpp]
    severity: ERROR
    metadata: { cwe: CWE-476 }
    message: The pointer is used where it is known to be null.
    patterns:
      - pattern: $POINTER->$MEMBER
      - pattern-either:
          - pattern-inside: $POINTER == nullptr && $USE
          - pattern-inside: $POINTER == NULL && $USE
          - pattern-inside: "!$POINTER && $USE"
          - pattern-inside: $POINTER != nullptr || $USE
          - pattern-inside: $POINTER != NULL || $USE

  - id: native-widened-too-late
    languages: [c, cpp]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: The product is worked out as an int, and can overflow before it is widened or reduced.
    patterns:
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: "$WIDE $RESULT = $FIRST * $SECOND;"
                  - pattern: "($WIDE) ($FIRST * $SECOND)"
              - metavariable-regex: { metavariable: $WIDE, regex: '^(long|long long|int64_t)$' }
          - patterns:
              - pattern: ($FIRST * $SECOND) % $MODULUS
              - metavariable-regex: { metavariable: $MODULUS, regex: '(?i)^(mod|1000000007)$' }
      # By their declarations, since semgrep's own types take a long for an int.
      - pattern-either:
          - pattern-inside: $RETURNS $FUNCTION(..., int $FIRST, ...) { ... }
          - pattern-inside: |
              int $FIRST = $FIRST_VALUE;
              ...
      - pattern-either:
          - pattern-inside: $RETURNS $FUNCTION(..., int $SECOND, ...) { ... }
          - pattern-inside: |
              int $SECOND = $SECOND_VALUE;
              ...
      # semgrep looks through a cast.
      - pattern-not-regex: \((unsigned )?(long( long)?|ll|u?int64_t|size_t|double)\) *\w|_cast<

  - id: native-past-the-limit
    languages: [c, cpp]
    severity: ERROR
    metadata: { cwe: CWE-190 }
    message: The result does not fit in an int.
    pattern-either:
      - pattern: INT_MAX + 1
      - pattern: INT_MIN - 1
      - pattern: -INT_MIN
