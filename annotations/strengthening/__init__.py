"""More hidden tests for a study's problems: proposed by a generator or a person, and adopted by the lead."""
