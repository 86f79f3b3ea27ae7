"""The paper's encoder at a size that a CPU trains: one small network for each task."""
