"""Makes hidden tests: inputs from a generator, held to the constraints, and outputs from a reference solution."""
