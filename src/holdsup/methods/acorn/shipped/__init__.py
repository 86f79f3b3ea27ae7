"""The encoder that comes with holdsup."""
