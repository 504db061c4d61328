"""Field metrics and paired verdicts."""
