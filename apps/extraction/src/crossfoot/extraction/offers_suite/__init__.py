"""The offers comparison: its sources, its plan and its two arms."""
