"""The static site: what its pages show, and their templates, styles and scripts."""
