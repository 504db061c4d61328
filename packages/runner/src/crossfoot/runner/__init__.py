"""Run the arms of a comparison over cases, with provenance checks."""
