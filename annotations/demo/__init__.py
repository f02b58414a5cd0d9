"""The demo study: original problems with model-written example answers, and the real judge's verdicts on them."""
