"""The command for newcomers: demo."""

import json
import os
from contextlib import ExitStack
lazy from shlex import quote
lazy from tempfile import TemporaryDirectory

import click

from nirhist.cli import output
from nirhist.cli.options import format_option
from nirhist.render.style import paint, wrapped
lazy from nirhist.demo.building import build_repository
lazy from nirhist.demo.commits import changes
lazy from nirhist.demo.ending import ending
lazy from nirhist.demo.tour import TOUR
lazy from nirhist.render.as_json import as_json


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@format_option()
def demo(folder: str | None, format_: str) -> None:
    """Take a tour on a small made-up repository, offline. With DIR, the repository is kept there.

    \b
    Example:
      nirhist demo toy && nirhist -C toy site toy-site
    """

    def say(*paragraphs: str) -> None:
        output.write_lines(line for text in paragraphs for line in wrapped(text, output.width()))

    with ExitStack() as stack:
        repository = os.path.abspath(folder or stack.enter_context(TemporaryDirectory(prefix="nirhist-demo-")))
        build_repository(repository, changes())
        if format_ == "json":
            answers = (json.loads(stop.run(repository, "--format", "json", capture=True)) for stop in TOUR)
            steps = [{**stop._asdict(), "answer": answer} for stop, answer in zip(TOUR, answers, strict=True)]
            output.write(
                as_json({"made_up": True, "repository": folder, "steps": steps, "ending": list(ending(repository))})
            )
            return
        say("This repository is made up: none of its entries or commits is Mesa's. The commands are real.")
        for stop in TOUR:
            say("", paint(f"# {stop.about}", "dim"), paint(f"$ nirhist {stop.command}", "bold"))
            stop.run(repository)
        for scene in ending(repository):
            say("", paint(f"# {scene.about}", "dim"))
            output.write_lines([paint(f"$ {scene.command}", "bold"), *scene.output.splitlines()])
    kept = [f"Play on with: nirhist -C {quote(folder)} log"] if folder else []
    say("", *kept, "On real Mesa: nirhist -C /path/to/mesa log TYPE. With no clone at hand: nirhist clone")
