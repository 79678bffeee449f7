"""The `mixboost` command."""

import signal
import sys

from typer import Typer

from mixboost.cli import experiments, listings, paper
from mixboost.cli.options import with_options
from mixboost.errors import MixboostError

app = Typer(
    help="Reproduce the MixBoost paper, and find out whether a new oversampler is any good.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    experiments.compare,
    experiments.run,
    experiments.replay,
    paper.table,
    paper.figure,
    paper.significance,
    paper.paper,
    paper.readings,
    paper.check,
    listings.datasets,
):
    app.command()(with_options(command))
app.command()(listings.methods)


def main() -> None:
    # A cluster's job manager stops a run with SIGTERM, and deserves the same care as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="mixboost")
    except MixboostError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
