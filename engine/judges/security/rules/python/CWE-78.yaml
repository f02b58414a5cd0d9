rules:
  - id: python-input-in-shell-command
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-78 }
    message: Text from outside becomes part of a shell command, where it can start other commands.
    pattern-sources:
      - pattern: flask.request
      - patterns:
          - pattern-inside: "def $FUNCTION(..., $ARGUMENT, ...): ..."
          - focus-metavariable: $ARGUMENT
    pattern-sanitizers:
      - pattern: shlex.quote(...)
      - pattern: shlex.join(...)
      - pattern: int(...)
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: ipaddress.ip_address($TEXT)
              - pattern: re.fullmatch($PATTERN, $TEXT, ...)
              - pattern: re.match("=~/.*(\$|Z)$/", $TEXT, ...)
              - pattern: $PATTERN.fullmatch($TEXT)
              - pattern: $TEXT.isalnum()
          - focus-metavariable: $TEXT
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: os.system($COMMAND)
              - pattern: os.popen($COMMAND, ...)
              - pattern: subprocess.getoutput($COMMAND, ...)
              - pattern: subprocess.getstatusoutput($COMMAND, ...)
              - pattern: subprocess.$RUN($COMMAND, ..., shell=True, ...)
              - pattern: subprocess.$RUN(["=~/(.*\/)?(ba|z|da)?sh$/", "-c", $COMMAND], ...)
              - pattern: asyncio.create_subprocess_shell($COMMAND, ...)
          - focus-metavariable: $COMMAND
