"""What makes Jinja safe for cells of text, and bounds its time and memory."""
