"""The fields that name a document: its vendor, number, date and currency."""
