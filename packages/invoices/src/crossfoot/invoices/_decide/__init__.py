"""Whether a person must review a document."""
