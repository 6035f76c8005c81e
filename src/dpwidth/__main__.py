"""`python -m dpwidth` is the `dpwidth` command."""

from dpwidth.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
