"""Li, Wisniewski & Crabbé's agreement items."""
