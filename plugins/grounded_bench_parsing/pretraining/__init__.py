"""The command `continue-training`: more masked-word training, on a corpus that the user names."""
