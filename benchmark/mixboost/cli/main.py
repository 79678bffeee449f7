"""The `mixboost` command."""

import atexit
import gc
import io
import signal
import sys

import click

from mixboost.cli import experiments, listings, paper, ranking
from mixboost.errors import MixboostError
from mixboost.wording import plain_lines


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except MixboostError as error:
            print(f"Error: {plain_lines(str(error))}", file=sys.stderr)
            sys.exit(2)
        except KeyboardInterrupt:
            sys.exit(130)


@click.group(
    cls=Commands,
    commands=[
        experiments.compare,
        ranking.rank,
        experiments.run,
        experiments.replay,
        paper.table,
        paper.figure,
        paper.significance,
        paper.paper,
        paper.readings,
        paper.check,
        listings.datasets,
        listings.methods,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="mixboost", message="mixboost %(version)s")
def mixboost() -> None:
    """Reproduce the MixBoost paper, test a new oversampler, or find the rows worth checking."""


def main() -> None:
    # Scanning the libraries' objects for garbage takes a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A job manager stops a run with SIGTERM, and a script's background job is born deaf to SIGINT.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # As on stderr: a name that the terminal's encoding lacks must not end the command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    mixboost(prog_name="mixboost")
