"""The command that computes: eval."""

from typing import Any

import click

from nirhist.cli.options import Session, at_option, format_option, kind_option, name_argument, pass_session
lazy from nirhist.render.evaluation import evaluation_text


def _settings(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if lacking := [setting for setting in given if "=" not in setting]:
        raise click.BadParameter(f"{lacking[0]} has no `=`.")
    return {name: value for name, _, value in (setting.partition("=") for setting in given)}


# An unknown option may be a negative number.
@click.command("eval", context_settings={"ignore_unknown_options": True})
@name_argument()
@click.argument("arguments", nargs=-1, metavar="[--] ARG...")
@at_option
@kind_option
@click.option("--bits", type=int, metavar="N", help="The bit size of the unsized types. [default: 32]")
@click.option("--index", "indices", multiple=True, callback=_settings, metavar="NAME=VALUE", help="Sets an index.")
@click.option("--memory", multiple=True, callback=_settings, metavar="ADDRESS=VALUE", help="Sets a word of memory.")
@format_option()
@pass_session
def evaluate(session: Session, /, name: str, arguments: tuple[str, ...], format_: str, **settings: Any) -> None:
    """Run an opcode or intrinsic as it was defined at a revision.

    In an ARG, `,` separates components and `/` lanes. Hexadecimal is raw bits.

    \b
    Examples:
      nirhist eval ishl --bits 8 --at 18.3 -- 1 9
      nirhist eval rotate --index cluster_size=2 -- 10/11/12/13 1
    """
    evaluation = session.history.evaluate(name, *arguments, **settings)
    answer = {key: value for key, value in evaluation._asdict().items() if value is not None}
    session.answer(format_, answer, lambda width: evaluation_text(evaluation, width))
