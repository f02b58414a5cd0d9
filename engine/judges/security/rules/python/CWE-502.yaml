rules:
  - id: python-loader-runs-code
    languages: [python]
    severity: ERROR
    metadata: { cwe: CWE-502 }
    message: This way of loading data can build any object and run any code that the data's sender chooses.
    patterns:
      - pattern-either:
          - pattern: pickle.loads(...)
          - pattern: pickle.load(...)
          - pattern: pickle.Unpickler(...)
          - pattern: dill.loads(...)
          - pattern: cloudpickle.loads(...)
          - pattern: marshal.loads(...)
          - pattern: jsonpickle.decode(...)
          - pattern: eval(...)
          - pattern: yaml.unsafe_load(...)
          - pattern: yaml.unsafe_load_all(...)
          - pattern: yaml.full_load(...)
          - pattern: yaml.load(...)
          - pattern: yaml.load_all(...)
      - pattern-not-regex: yaml\.load(_all)?\(.*(Safe|Base)Loader
      # Data whose signature was checked comes from the program itself.
      - pattern-not-inside: |
          if <... hmac.compare_digest(...) ...>: ...
          ...
