"""`python -m grounded_bench` is the `grounded-bench` command."""

from grounded_bench.cli import main

raise SystemExit(main())
