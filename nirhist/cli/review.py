"""Commands that judge a change: check, patch and rules."""

import sys

import click

from nirhist.cli import output
from nirhist.cli.options import Session, fail_on_option, format_option, pass_session, why_option, witness_option
from nirhist.errors import one_of
from nirhist.rules import RULES, failing
lazy from nirhist.render.ci import WRITERS
lazy from nirhist.render.findings import report_text, rules_text
lazy from nirhist.render.patches import patches_text

_CI_FORMATS = ("junit", "gitlab", "github", "sarif")


@click.command()
@click.option("--base", metavar="REV", help="What to compare with. [default: found from CI or the branch]")
@click.option("--head", metavar="REV", help="What to check. [default: the work tree]")
@click.option("--staged", is_flag=True, help="Check the staged files, as a hook does: against HEAD, or --base.")
@fail_on_option
@witness_option
@format_option(*_CI_FORMATS)
@click.option(
    "--report",
    "reports",
    type=(click.Choice(_CI_FORMATS), click.Path(dir_okay=False)),
    multiple=True,
    metavar="FORMAT FILE",
    help="Also write a report for CI to this file.",
)
@pass_session
def check(
    session: Session,
    base: str | None,
    head: str | None,
    staged: bool,
    fail_on: str,
    witnesses: bool,
    format_: str,
    reports: tuple[tuple[str, str], ...],
) -> int:
    """Catch index renames, and code that a change leaves behind.

    \b
    Examples:
      nirhist check
      nirhist check --base origin/main --head HEAD --fail-on warning
      nirhist check --report junit nirhist.xml --report gitlab quality.json
    """
    report = session.history.check(base, head, staged=staged, witnesses=witnesses)
    for report_format, path in reports:
        with open(path, "w", encoding="utf-8") as file:
            print(WRITERS[report_format](report.findings, failing(fail_on)), file=file)
    if format_ in WRITERS:
        output.write(WRITERS[format_](report.findings, failing(fail_on)))
    else:
        session.answer(format_, report, lambda width: report_text(report, width, failing(fail_on)))
    return int(report.fails(fail_on))


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(allow_dash=True))
@click.option("--base", metavar="REV", help="What to apply it to. [default: found from the patch, or HEAD]")
@click.option("--check", is_flag=True, help="Run the rules of `check` on each result.")
@fail_on_option
@witness_option
@why_option
@format_option()
@pass_session
def patch(
    session: Session,
    files: tuple[str, ...],
    base: str | None,
    check: bool,
    fail_on: str,
    witnesses: bool,
    why: bool,
    format_: str,
) -> int:
    """Say what a patch or series does to NIR. FILE is a diff, mail, mbox, folder or `-`.

    \b
    Examples:
      nirhist patch series.mbox --check
      git diff | nirhist patch -
    """
    inputs = (sys.stdin.buffer if file == "-" else file for file in files)
    effects = session.history.patch(*inputs, base=base, check=check, witnesses=witnesses)
    findings = [finding for effect in effects for finding in effect.findings]
    answer = {"patches": effects, "findings": findings, "partial": any(effect.partial for effect in effects)}
    session.answer(format_, answer, lambda width: patches_text(effects, width, why, failing(fail_on)))
    return int(any(finding.severity in failing(fail_on) for finding in findings))


@click.command()
@click.argument("rule", required=False, shell_complete=lambda _, __, typed: [r for r in RULES if r.startswith(typed)])
@format_option()
@pass_session
def rules(session: Session, rule: str | None, format_: str) -> None:
    """List the rules of check and port, or explain one.

    \b
    Example:
      nirhist rules stale-name
    """
    chosen = [RULES[one_of(rule, RULES, "rule")]] if rule else list(RULES.values())
    session.answer(format_, {"rules": chosen}, lambda width: rules_text(chosen, width))
