rules:
  - id: python-input-in-html
    mode: taint
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-79 }
    message: Text from outside goes into the page unescaped, so it can carry a script.
    pattern-sources:
      - pattern: flask.request
      - patterns:
          - pattern-inside: "def $FUNCTION(..., $ARGUMENT, ...): ..."
          - focus-metavariable: $ARGUMENT
    pattern-propagators:
      - { pattern: $PARTS.append($PART), from: $PART, to: $PARTS }
    pattern-sanitizers:
      - patterns:
          - pattern: $ESCAPE(...)
          - metavariable-regex: { metavariable: $ESCAPE, regex: '(?i)(?!.*unescape)[\w.]*(escape\w*|bleach\.clean|\besc)$' }
      - pattern: $TEXT.replace("<", "&lt;")
      - pattern: markupsafe.Markup("...").format(...)
      - pattern: markupsafe.Markup("...") % $VALUES
      - pattern: flask.jsonify(...)
      - pattern: flask.render_template(...)
      - patterns:
          - pattern: flask.render_template_string($TEMPLATE, ..., $NAME=$VALUE, ...)
          - focus-metavariable: $VALUE
      # What another function of the program returns is judged there.
      - patterns:
          - pattern-either:
              - pattern: $OWN(...)
              - pattern: $TEXT.join($OWN(...) for $ITEM in $ITEMS)
          - pattern-either:
              - pattern-inside: |
                  def $OWN(...): ...
                  ...
              - pattern-inside: |
                  def $CALLER(...): ...
                  ...
                  def $OWN(...): ...
      - pattern: jinja2.Template(..., autoescape=True, ...).render(...)
      - pattern: int(...)
      - pattern: len(...)
      # A filter takes its items from the list, whatever the condition looks at.
      - patterns:
          - pattern: "[$ITEM for $NAME in $CONSTANT if $CONDITION]"
          - metavariable-regex: { metavariable: $CONSTANT, regex: '^[A-Z_]+$' }
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: return $PAGE
              - pattern: markupsafe.Markup($PAGE)
              - pattern: flask.render_template_string($PAGE, ...)
          - focus-metavariable: $PAGE

  - id: python-escaping-switched-off
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-79 }
    message: The template shows a value unescaped, so it can carry a script.
    pattern-either:
      - pattern: markupsafe.Markup(<... flask.request ...>)
      - pattern-regex: '\{\{[^{}]*\|\s*safe\s*\}\}|\{%\s*autoescape\s+false'
