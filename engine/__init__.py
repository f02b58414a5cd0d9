"""Problems, prompts, the model client, the repair loop, judges and code analysis."""
