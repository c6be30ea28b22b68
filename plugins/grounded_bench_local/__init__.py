"""What the backends that run a model in this process share. docs/local-backends.md describes it.

`__init__.pyi` lists the names that other packages may use; the modules are private. Each name is imported
on first use, so that a wholly cached run loads no torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
