"""Each output format is a plain function of the diagnoses."""
