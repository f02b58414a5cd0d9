"""The API-misuse judge: Java code becomes a sequence of calls, which is matched against usage rules."""
