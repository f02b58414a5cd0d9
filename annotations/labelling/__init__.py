"""From a pile of failures to a labelled set: codebook, samples, assignments, blindness, agreement, adjudication."""
