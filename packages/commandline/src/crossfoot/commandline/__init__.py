"""What the two Crossfoot apps share of their command lines."""
