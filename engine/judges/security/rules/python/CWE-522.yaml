rules:
  - id: python-password-kept-recoverable
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-522 }
    message: The password is stored as it is, encoded or under a fast hash, so whoever reads the store can recover it.
    pattern-sources:
      - pattern: $FORM["=~/.*password/"]
      - pattern: $FORM.get("=~/.*password/", ...)
      - patterns:
          - pattern-inside: "def $FUNCTION(..., $PASSWORD, ...): ..."
          - metavariable-regex: { metavariable: $PASSWORD, regex: '(?i)\w*(password|passwd|passphrase)$' }
          - focus-metavariable: $PASSWORD
    pattern-propagators:
      - { pattern: "$TABLE[$KEY] = $VALUE", from: $VALUE, to: $TABLE }
      - { pattern: $TABLE.update($VALUE), from: $VALUE, to: $TABLE }
      - { pattern: $TABLE.append($VALUE), from: $VALUE, to: $TABLE }
    pattern-sanitizers:
      - patterns:
          - pattern: $DERIVE(...)
          - metavariable-regex:
              metavariable: $DERIVE
              regex: (?i)[\w.()]*(pbkdf2\w*|scrypt|hashpw|generate_password_hash|\.hash|\.derive|make_password)$
      # A function of the program's own, where the program uses a slow hash.
      - patterns:
          - pattern: $DERIVE(...)
          - pattern-inside:
              patterns:
                - pattern: |
                    def $DERIVE(...): $...BODY
                    ...
                - metavariable-regex: { metavariable: $...BODY, regex: '(?s).*(pbkdf2|scrypt|hashpw|password_hash\()' }
      - pattern: len(...)
      # semgrep takes every name on the left of `a, b = x, y` to hold every value on the right.
      - patterns:
          - pattern-inside: |
              $NAME, $OTHER = $VALUE, $PASSWORD
              ...
          - pattern: $NAME
          - metavariable-regex: { metavariable: $VALUE, regex: '^(?!.*passw)' }
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $DATABASE.execute(..., $STORED, ...)
              - pattern: $FILE.write($STORED)
              - pattern: $FILE.write_text($STORED, ...)
              - pattern: json.dump($STORED, ...)
          - focus-metavariable: $STORED
