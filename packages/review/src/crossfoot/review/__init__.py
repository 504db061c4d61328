"""A page on loopback where a person labels cases and corrects documents."""
