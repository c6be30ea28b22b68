"""grounded-bench: what language and vision-language models know about the world.

`__init__.pyi` lists the names that this module exports, and docs/plugins.md describes them. Each is imported
on first use, so that `list` and `--help` do not pay for the statistics libraries.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
