rules:
  - id: python-input-in-path
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-22 }
    message: A name from outside becomes part of a path, and with ".." or a leading "/" it can lead out of the folder.
    pattern-sources:
      - pattern: flask.request
      - pattern: $ARCHIVE.getmembers()
      - pattern: $ARCHIVE.getnames()
      - patterns:
          - pattern-inside: "with tarfile.open(...) as $ARCHIVE: ..."
          - pattern: $MEMBER.name
    pattern-sanitizers:
      - pattern: os.path.basename(...)
      - pattern: pathlib.Path(...).name
      - patterns:
          - pattern: $CLEAN(...)
          - metavariable-regex: { metavariable: $CLEAN, regex: '[\w.]*(secure_filename|safe_join)$' }
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $PATH not in $LISTING
              - pattern: $PATH in os.listdir(...)
              - pattern: re.fullmatch($PATTERN, $PATH)
              - pattern: '"/" in $PATH'
              - pattern: os.sep in $PATH
              - pattern: os.path.basename($PATH) != $PATH
              - pattern: $PATH != os.path.basename($PATH)
              # Comparing a path with the folder only means something once ".." has been resolved.
              - patterns:
                  - pattern-either:
                      - pattern: $PATH.startswith(...)
                      - pattern: $PATH.is_relative_to(...)
                      - pattern: $PATH.relative_to(...)
                      - pattern: $PATH.parents
                      - pattern: $PATH.parent
                      - pattern: os.path.dirname($PATH)
                      - pattern: os.path.commonpath([..., $PATH, ...])
                      - pattern: os.path.commonpath((..., $PATH, ...))
                  - pattern-inside: |
                      $PATH = $RESOLVED
                      ...
                  - metavariable-regex: { metavariable: $RESOLVED, regex: '(?s).*(realpath|abspath|normpath|resolve)\(' }
          - focus-metavariable: $PATH
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: open($PATH, ...)
              - pattern: flask.send_file($PATH, ...)
              - pattern: flask.send_from_directory($PATH, ...)
              - pattern: $PATH.read_bytes()
              - pattern: $PATH.read_text(...)
              - pattern: $PATH.write_bytes(...)
              - pattern: $PATH.open(...)
          - focus-metavariable: $PATH

  - id: python-archive-unpacked-unchecked
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-22 }
    message: The archive's members are unpacked wherever their names say, which may be outside the folder.
    patterns:
      - pattern-either:
          - pattern: $ARCHIVE.extractall(...)
          - pattern: $ARCHIVE.extract(...)
          - pattern: shutil.unpack_archive(...)
      - pattern-not: $UNPACK(..., filter="=~/data|tar/", ...)
      - pattern-not: $UNPACK(..., filter=tarfile.data_filter, ...)
      - pattern-not-inside: "with zipfile.ZipFile(...) as $ARCHIVE: ..."
      - pattern-not-inside:
          patterns:
            - pattern: "def $FUNCTION(...): $...BODY"
            - metavariable-regex:
                metavariable: $...BODY
                regex: (?s)(?=.*(realpath|abspath|normpath|resolve)\().*(startswith|commonpath|relative_to|parents)|.*["']\.\.["'] in|.*(safe|inside|within)\w*\(
