"""Order history and payments."""
