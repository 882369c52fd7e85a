"""The command line: thin commands over `nirhist.History`."""

import gc
import sys
from collections.abc import Sequence
lazy import traceback

import click

from nirhist.cli import demo, evaluate, porting, queries, review, site, upkeep
from nirhist.cli.options import Session
from nirhist.cli.output import open_closed_streams, tell
from nirhist.errors import NirhistError

_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("-C", "repo", envvar="NIRHIST_REPO", metavar="REPO", help="A Mesa clone. [default: the one you are in]")
@click.option("--db", envvar="NIRHIST_DB", metavar="FILE", help="The database. [default: one in your cache folder]")
@click.option("--config", metavar="FILE", help="The configuration. [default: .nirhist.toml in the clone]")
@click.option("--no-pager", is_flag=True, help="Never page long output.")
@click.version_option(package_name="nirhist")
@click.pass_context
def nirhist(context: click.Context, repo: str | None, db: str | None, config: str | None, no_pager: bool) -> None:
    """The history of Mesa's NIR: its intrinsics, indices, opcodes and C API.

    REV is anything that git accepts, or a release such as 24.1. NAME is a name as the table or
    the code spells it, or a glob. Exit status: 0 fine, 1 findings, 2 could not do the job.

    \b
    Examples:
      nirhist demo
      nirhist -C ~/mesa show load_ubo
      nirhist -C ~/mesa diff 24.0 25.0
      nirhist -C ~/mesa port --onto origin/main
    """
    context.obj = context.with_resource(Session(repo, db, config, pager=not no_pager))


for command in (
    *(queries.table, queries.show, queries.log, queries.blame, queries.diff),
    *(review.check, review.patch, review.rules, porting.port, porting.uses),
    *(upkeep.crawl, upkeep.clone, upkeep.verify, evaluate.evaluate, site.site, demo.demo),
):
    nirhist.add_command(command)


def run(args: Sequence[str] | None = None) -> int:
    """click would exit 1 for errors, crashes and Ctrl-C alike, and 1 means findings."""
    try:
        return nirhist.main(args, prog_name="nirhist", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
    except click.Abort:
        return _INTERRUPTED
    except (NirhistError, OSError) as error:
        tell(f"error: {error}")
    except Exception:
        tell(f"{traceback.format_exc()}error: nirhist crashed. Please report it with the lines above.")
    return 2


def main() -> None:
    open_closed_streams()
    # Answers are many small tuples with no cycles. Collecting as often as Python would, and at exit, costs a tenth.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    status = run()
    gc.freeze()
    sys.exit(status)
