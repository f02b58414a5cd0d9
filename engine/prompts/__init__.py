"""What is said to a model. The wording is in `templates/`."""
