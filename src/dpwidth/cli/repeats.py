"""A flag that takes one value is given once. Click would keep the last, without a word."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption


class OnceEach(TyperCommand):
    """A subcommand that refuses a second value for such a flag."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            if times > 1 and isinstance(flag, TyperOption) and not (flag.multiple or flag.is_flag):
                what = "column" if flag.metavar == "COLUMN" else "value"
                ctx.fail(
                    f"{flag.opts[0]} is given {times} times, but only one {what} is supported: "
                    "give it once"
                )
        return super().parse_args(ctx, args)
