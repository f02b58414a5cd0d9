rules:
  - id: python-any-type-of-file-kept
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-434 }
    message: The file keeps the extension that its sender chose, so a script or a web page can be uploaded.
    pattern-sources:
      - pattern: $UPLOAD.filename
      - pattern: $BODY["=~/(file_?)?name/"]
      - pattern: $BODY.get("=~/(file_?)?name/", ...)
    pattern-sanitizers:
      # The name ends in an extension of the program's own.
      - pattern: $STEM + "=~/\.\w+$/"
      - patterns:
          - pattern: f"..."
          - pattern-regex: f["'].*\.\w+["']
      - pattern: $PATH.with_suffix("...")
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $UPLOAD.save($PATH, ...)
              - pattern: open($PATH, "=~/[wxa]/", ...)
              - pattern: $PATH.write_bytes(...)
              - pattern: $PATH.open("=~/[wxa]/", ...)
          - pattern-not-inside:
              patterns:
                - pattern-either:
                    - pattern: "if $CHECK: ..."
                    - pattern: |
                        if $CHECK: ...
                        ...
                - metavariable-regex:
                    metavariable: $CHECK
                    regex: >-
                      (?is)(?!.*(mimetype|content_type)[^=]*$|.*\b(exe|php|sh)\b).*(\b(is|has|check)_\w+\([\w.]*name\)|endswith\(|(ext\w*|suffix|splitext\(.*|rsplit\(.*)(\.lower\(\))? *(not in|in|[!=]=) |allowed\w*\(|fullmatch\()
          - focus-metavariable: $PATH
