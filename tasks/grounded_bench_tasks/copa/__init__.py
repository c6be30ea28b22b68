"""The Balanced COPA task: choosing a cause or an effect."""
