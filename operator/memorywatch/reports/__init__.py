"""Each output format is a plain function of one report."""
