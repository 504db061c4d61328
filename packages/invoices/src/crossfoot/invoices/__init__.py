"""Read an invoice's header fields and decide whether a person must review it."""
