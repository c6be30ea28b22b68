"""Pictures: finding them, fetching them, and decoding them as a person would see them."""
