"""The offers evaluation: its cases, its policy and its tables."""
