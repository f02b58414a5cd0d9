"""Growing a study's runs: unattended, in Batch files, or a round at a time from the app."""
